//! The start and the end of a run, and what they mean for its agent, its budgets and its gates.

use super::final_bill::{self, LostReports};
use super::{doubts, queue, session_life, wrapping};
use crate::engine::agent::{Agent, Probing, RefusedRun};
use crate::engine::budgets::{Budgets, Need};
use crate::engine::duty::Duty;
use crate::engine::effect::{Aside, Effect};
use crate::engine::exit::Exit;
use crate::engine::gates::Occasion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{EndedProcess, Process};
use crate::engine::runs::{
    self, NewRun, ProviderRefusal, RunBeginning, RunEnd, RunEnded, RunEvidence, RunReach,
    RunResult, Runs,
};
use crate::model::{
    EndedBy, Failure, Fault, FindingId, FindingState, Misplaced, Outcome, RunId, RunOutcome,
    RunRow, SessionState, Spend, Time,
};
use crate::protocol;

/// What is known of a setback, beside its run's end.
#[derive(Default)]
pub struct Circumstances {
    pub finding: Option<FindingId>,
    pub misplaced: Option<Misplaced>,
    pub folder: Option<String>,
}

/// The owners that a run's start and end bear on.
pub struct RunLife<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub pauses: &'a mut Pauses,
    pub runs: &'a mut Runs,
    pub out: &'a mut Outbox,
}

/// How a run starts that we did not launch, given the agent's work process.
pub fn start_of_turn(process: Option<&Process>) -> RunBeginning {
    match process {
        Some(process) => RunBeginning::NextTurn {
            first: process.first_run(),
            pid: process.pid(),
        },
        None => RunBeginning::Watched,
    }
}

impl RunLife<'_> {
    pub fn open(&mut self, run: NewRun) -> RunId {
        self.agent.health_mut().count_run();
        self.agent.day_mut().record_work(run.started_at, self.out);
        self.agent.goal_mut().run_started();
        self.agent.turn_mut().begin();

        // Events from elsewhere do not take up a run that was broken off.
        if run.start != RunBeginning::Watched {
            self.agent.session_mut().set_state(SessionState::Nothing);
        }

        let id = self.runs.open(run, self.out);
        self.runs.identify(id, self.agent.session().row());

        id
    }

    /// Opens a run that we did not launch: a watched agent's, or the next turn of a conversation.
    pub fn open_unlaunched(&mut self, start: RunBeginning, at: Time) {
        self.open(NewRun {
            agent: self.agent.name().clone(),
            started_at: at,
            finding: None,
            budgets: self.agent.spec().settings.budgets.clone(),
            reserved: Spend::new(),
            start,
        });
    }

    /// Ends a run by the result that it has just given.
    pub fn end_by_result(&mut self, at: Time) {
        let Some(outcome) = self.outcome() else {
            return;
        };

        let end = RunEnd::by_result(&outcome, self.evidence(at).reach, at);

        self.settle_spend(LostReports::None);
        self.end_live(end, None);
    }

    /// Ends the run of a process that has gone, and returns how it turned out.
    pub fn end_by_exit(&mut self, ended: &EndedProcess, duty: Duty) -> RunResult {
        // A conversation that is between turns has no run.
        let Some(run) = self.runs.current(self.agent.name()).map(|run| run.id()) else {
            return RunResult::Stopped;
        };
        let now = self.out.now();

        self.record_streamed_message();

        let prose = &ended.exit().prose;
        self.runs.record_printed(self.agent.name(), prose);

        let mut evidence = self.evidence(now);
        let has_given_result = evidence.outcome.is_some();
        if let Some(error) = evidence.last_error(ended) {
            self.take_for_result(error, &mut evidence);
        }
        if let Some(error) = self.error_left_by(ended) {
            self.take_for_result(error, &mut evidence);
        }

        if !self.has_cost_nothing(&evidence, ended) {
            self.charge_for_exit(RunEnd::cause(evidence.outcome.as_ref(), ended));
        }

        let mut end = RunEnd::by_exit(&evidence, ended, || self.is_out_of_budget(), now);
        let result = end.result.clone();

        let is_shut_down = duty == Duty::Closing && !self.agent.lifecycle().is_stopped();
        if result == RunResult::Stopped && is_shut_down {
            end.outcome = RunOutcome::CutOff;
        }

        if result == RunResult::OutOfBudget && self.is_beyond_counting() {
            end.summary = Some("was ended, since its budget could not count its cost".to_owned());
        }

        if !has_given_result {
            self.deliver_in_place_of_result(run, &end, evidence.fault(), ended.exit());
        }

        self.end_live(end, Some(ended.exit()));
        result
    }

    /// The error that the open run's process did not get over, before it exited of its own accord.
    fn error_left_by(&self, ended: &EndedProcess) -> Option<Outcome> {
        if !ended.has_ended_by_itself() {
            return None;
        }

        self.runs.current(self.agent.name())?.failure_by_error()
    }

    /// Takes the pieces of text that have come last for the open run's last words.
    pub fn record_streamed_message(&mut self) {
        if let Some(message) = self.agent.turn_mut().take_message() {
            let text = message.finished(self.out.mask());

            self.runs.record_message(self.agent.name(), &text);
        }
    }

    /// Lets the error on which the open run gave up stand for its result, if it gave none.
    pub fn take_for_result(&mut self, error: Outcome, evidence: &mut RunEvidence) {
        if evidence.outcome.is_some() {
            return;
        }

        if let Some(run) = self.runs.current_mut(self.agent.name()) {
            run.set_outcome(error.clone());
        }
        evidence.outcome = Some(error);
    }

    /// Ends a run that we only watch, and cannot stop.
    pub fn abandon(&mut self) {
        self.end(RunEnd::unknown(EndedBy::Operator, self.out.now()));
    }

    /// Takes up the runs that the last supervisor left open. A watched run goes on through our
    /// restart. Our own did not.
    pub fn recover(&mut self) {
        let own = self.runs.of_agent(self.agent.name());
        let unended: Vec<RunRow> = own.filter(|run| run.ended_at.is_none()).cloned().collect();

        for row in unended.iter().rev() {
            if row.is_wrapped() {
                let end = wrapping::unwatched(EndedBy::Crash, self.out.now());
                self.runs.finish_wrapped(row.id, end, self.out);
                continue;
            }

            self.runs.reopen(row, self.agent.health().last_event_at());

            let was_our_process = row.tail.is_some();
            if !was_our_process {
                self.note_running_call();
                continue;
            }

            tracing::warn!(run = %row.id, agent = %row.agent, "a run was cut off by a crash");
            self.settle_spend(LostReports::Possible);
            self.end(RunEnd::by_crash(row, self.out.now()));

            // Its result was in, so the work was done, and may have reached the goal.
            if row.ok == Some(true) {
                self.agent.goal_mut().run_ended();
            }
            if let Some(finding) = &row.finding
                && row.ok == Some(true)
            {
                queue::file_as_handled(self.agent, finding, FindingState::Done, self.out);
            }
        }
    }

    /// Has the open run wait on the oldest of its streamed calls that has no result yet.
    pub fn note_running_call(&mut self) {
        if let Some(call) = self.agent.turn().running_call()
            && let Some(run) = self.runs.current_mut(self.agent.name())
        {
            run.record_step_start(&call.step(), call.mark);
        }
    }

    /// Ends a run whose outcome is known, live or from a log, and records what that says of its agent.
    pub fn end_with_outcome(&mut self, end: RunEnd, circumstances: Circumstances) {
        let outcome = self.outcome();

        // A refusal holds even in a log that begins in mid-run, and so has no run to end.
        if let RunResult::Refused(refusal, _) = &end.result {
            let words = end.summary.as_deref().unwrap_or_default();
            let stated = runs::lifts_at(outcome.as_ref(), words, end.at, self.out.calendar());

            let stated = stated.or_else(|| self.long_retry_wait(end.at));

            self.record_refusal(refusal, stated, end.at);
        }

        let Some(run) = self.runs.current(self.agent.name()) else {
            return;
        };
        let started_at = run.started_at();

        let row = self.runs.current_row(self.agent.name());
        let has_own_process =
            run.is_ended_by_log() || row.is_some_and(|row| row.tail == Some(row.id));

        match &end.result {
            RunResult::Succeeded => {
                let denied = outcome.map(|outcome| outcome.denied).unwrap_or_default();
                self.agent.health_mut().record_success(denied, started_at);

                if has_own_process {
                    self.agent
                        .health_mut()
                        .forget_tool_servers_before(started_at);
                }
            }
            RunResult::Failed(what) => {
                let has_timed_out = end.ended_by == EndedBy::Timeout;
                let failure = Failure {
                    timed_out_run_start: has_timed_out.then_some(started_at),
                    at: end.at,
                    what: what.clone(),
                    finding: circumstances.finding,
                    misplaced: circumstances.misplaced,
                    folder: circumstances.folder,
                    earlier_folder: None,
                };
                self.record_failure(failure, outcome);
            }
            RunResult::Refused(_, RunReach::NotBegun) => {
                self.agent.health_mut().clear_failure();
                self.agent.health_mut().discount_run(started_at, end.at);
            }
            RunResult::Refused(_, RunReach::Begun) | RunResult::OutOfBudget => {
                self.agent.health_mut().clear_failure();
            }
            RunResult::Stopped => {}
        }

        if self.agent.lifecycle().is_enabled() {
            self.agent.probes_mut().run_ended();
        }

        self.end(end);
    }

    /// What is known of the open run, which ends at `at`.
    pub fn evidence(&self, at: Time) -> RunEvidence {
        let name = self.agent.name();
        let run = self.runs.current(name);

        let reach = match (run, self.runs.current_row(name)) {
            (Some(run), Some(row)) => RunReach::of(run, row, at),
            (None, _) | (_, None) => RunReach::Begun,
        };

        let health = self.agent.health();
        let retrying = match run {
            Some(run) if run.is_waiting_to_retry() => health.history().holdup.as_ref(),
            Some(run) if run.is_retrying() => health.holdup_at(at),
            Some(_) | None => None,
        };

        RunEvidence {
            outcome: self.outcome(),
            reach,
            retrying: retrying.map(ProviderRefusal::behind),
        }
    }

    /// Ends the open run, if there is one, and frees what it held. It says nothing of its agent.
    pub fn end(&mut self, end: RunEnd) {
        self.record_streamed_message();

        let name = self.agent.name().clone();

        if let Some(run) = self.runs.current_row(&name) {
            session_life::run_ended(self.agent, run, &end, self.out);
            self.budgets.record_freed(run.budgets.clone());
        }

        let Some(RunEnded) = self.runs.finish(&name, end, self.out) else {
            return;
        };

        self.agent.health_mut().end_report_tick();
        self.pauses
            .close_gates(&name, &Occasion::RunEnded, self.out);
    }

    fn end_live(&mut self, mut end: RunEnd, exit: Option<&Exit>) {
        if let Some(run) = self.runs.current(self.agent.name()) {
            doubts::raise(self.agent, run, exit, &mut end);
        }

        let row = self.runs.current_row(self.agent.name());
        let circumstances = Circumstances {
            finding: row.and_then(|row| row.finding.clone()),
            misplaced: exit.and_then(|exit| exit.misplaced.clone()),
            folder: exit.and_then(|exit| exit.folder.clone()),
        };

        self.agent.health_mut().record_activity(end.at);
        self.end_with_outcome(end, circumstances);
    }

    /// The open run's result, if it has given one.
    fn outcome(&self) -> Option<Outcome> {
        self.runs.current(self.agent.name())?.outcome().cloned()
    }

    /// Tells whoever waits for the result of a run that gave none.
    fn deliver_in_place_of_result(
        &mut self,
        run: RunId,
        end: &RunEnd,
        fault: Option<Fault>,
        exit: &Exit,
    ) {
        let aside = if exit.stderr.is_empty() {
            Aside::Nothing
        } else {
            Aside::Stderr
        };
        let outcome = Outcome {
            ok: end.result == RunResult::Succeeded,
            summary: end.summary.clone(),
            fault,
            ..Outcome::default()
        };

        self.out.effect(Effect::Finished {
            agent: self.agent.name().clone(),
            run,
            outcome: Box::new(outcome),
            aside,
        });
    }

    fn record_failure(&mut self, failure: Failure, outcome: Option<Outcome>) {
        let health = self.agent.health_mut();
        health.record_failure(failure);
        health.clear_holdup();

        if let Some(outcome) = outcome
            && outcome.fault == Some(Fault::Auth)
        {
            health.record_auth_failure(outcome.summary);
        }
    }

    /// When the open run was to try its model again, if that is later than our backoff would.
    fn long_retry_wait(&self, at: Time) -> Option<Time> {
        let due = self.runs.current(self.agent.name())?.retry_due()?;
        let backoff = self.agent.present_settings().backoff;

        (due > at + backoff).then_some(due)
    }

    /// Holds the agent back until the time that it stated, or else for ever longer.
    fn record_refusal(&mut self, refusal: &ProviderRefusal, lifts_at: Option<Time>, at: Time) {
        let plan = self.agent.job().plan();
        let probing = if plan.is_some_and(|plan| plan.task().approve) {
            Probing::Never
        } else {
            Probing::NowAndThen
        };

        let settings = self.agent.present_settings().clone();
        self.agent.health_mut().record_refusal(&RefusedRun {
            refusal,
            at,
            lifts_at,
            settings: &settings,
            probing,
        });
    }

    fn is_out_of_budget(&self) -> bool {
        let need = Need::any_room(self.agent.present_settings());
        let name = self.agent.name();

        let shortfall = self
            .budgets
            .shortfall(name, &need, self.runs, self.out.now());

        shortfall.is_some() || self.is_beyond_counting()
    }

    /// Whether the open run draws on a dollar budget that can count none of it.
    fn is_beyond_counting(&self) -> bool {
        let name = self.agent.name();
        let run = self.runs.current_row(name);

        run.is_some_and(|run| run.gap.is_some()) && self.budgets.has_gap(name)
    }

    /// Whether the provider turned the run away before it could spend. An agent that need not
    /// report its spend is believed only in a probe, which was our idea.
    fn has_cost_nothing(&self, evidence: &RunEvidence, ended: &EndedProcess) -> bool {
        let would_have_told = protocol::spec(ended.process().protocol()).owes_result;

        evidence.reach == RunReach::NotBegun
            && evidence.refusal(ended).is_some()
            && (would_have_told || self.agent.health().is_probing())
    }

    fn charge_for_exit(&mut self, cause: EndedBy) {
        match cause {
            EndedBy::SpawnError => {}
            EndedBy::Crash => self.settle_spend(LostReports::Possible),
            EndedBy::Exit
            | EndedBy::Linger
            | EndedBy::Timeout
            | EndedBy::OutputLimit
            | EndedBy::Budget
            | EndedBy::Operator => self.settle_spend(LostReports::None),
        }
    }

    /// Charges the open run for what it did not report.
    fn settle_spend(&mut self, lost: LostReports) {
        final_bill::settle(self.agent, lost, self.budgets, self.runs, self.out);
    }
}
