//! The facts of a replayed log, each applied by the transition that logged it.

use std::sync::Arc;

use super::metering::Metering;
use super::run_life::{Circumstances, RunLife};
use super::spending::Account;
use super::wrapping::Wrapping;
use super::{new_work, until, watched_queue};
use crate::engine::agent::Agent;
use crate::engine::agent::Attendance;
use crate::engine::budgets::Budgets;
use crate::engine::causes::Verdicts;
use crate::engine::checks::{CheckResult, Checks};
use crate::engine::gates;
use crate::engine::input::Link;
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::runs::{
    self, NewRun, OpenRun, ProviderRefusal, RunBeginning, RunEnd, RunEvidence, RunResult, Runs,
    Teller,
};
use crate::engine::uptime::Uptime;
use crate::model::{
    Amount, Answer, Body, Decision, EndedBy, Event, Fact, Failure, Fault, FindingId, FindingState,
    Finish, Gate, Liveness, OperatorAction, Origin, Outcome, PauseState, RunOutcome, RunRow, Spend,
    Time, USD, UntilResult, Verdict,
};

/// The owners that a logged fact about one agent can reach. A replay has no processes.
pub struct LoggedFacts<'a> {
    pub agent: &'a mut Agent,
    pub budgets: &'a mut Budgets,
    pub checks: &'a mut Checks,
    pub pauses: &'a mut Pauses,
    pub runs: &'a mut Runs,
    pub verdicts: &'a mut Verdicts,
    pub uptime: &'a Uptime,
    pub out: &'a mut Outbox,
}

impl LoggedFacts<'_> {
    /// Applies a fact that is dated `at`, and passes it on to the agent's feed.
    pub fn hear(&mut self, event: Event, at: Time) {
        let Body::Fact(fact) = &event.body else {
            return;
        };
        let fact = Fact::clone(fact);

        // A verdict is judged again, and logged as it then stands.
        if !matches!(fact, Fact::Verdict { .. }) {
            self.out.event(self.agent.name(), Arc::new(event), at);
        }

        self.apply(fact, at);
    }

    fn apply(&mut self, fact: Fact, at: Time) {
        let name = self.agent.name().clone();

        match fact {
            Fact::RunStarted {
                run, wrapped: true, ..
            } => {
                self.wrapping().open(Teller::Log(run), at);
            }
            Fact::RunStarted { finding, .. } => self.run_started(finding, at),
            Fact::RunEnded { .. } => self.run_ended(fact, at),
            Fact::AuditFailed { why, .. } => self.audit_failed(why, at),
            Fact::Until { state, how, output } => {
                let result = UntilResult {
                    at,
                    state,
                    how,
                    output,
                };
                until::record(self.agent, result);
            }
            Fact::Pause { .. } => self.pause_moved(fact),
            Fact::Finding {
                id,
                state,
                attempts,
                why,
                not_before,
            } => {
                self.finding_moved(&id, state, at);

                let findings = self.agent.findings_mut();
                findings.replay_tries(&id, attempts, why, not_before);
            }
            Fact::Charged {
                amount,
                unit,
                estimated: false,
            } => self.charged(&unit, amount, at),
            Fact::Charged { amount, .. } => self.estimated(amount, at),
            Fact::SpendUnknown { gap } => self.metering(at).open_gap(gap),
            Fact::Operator { did, .. } => self.commanded(did, at),
            Fact::Connection { error } => {
                let link = error.map_or(Link::Up, Link::Failed);
                if link == Link::Up {
                    self.agent.turn_mut().record_connection();
                }

                self.agent.subscriber_mut().set_link(link, self.out);
                self.taken_on_again();
            }
            Fact::Check {
                name: check,
                ok,
                detail,
            } => {
                self.checks.replay_agent(&check, &name);
                self.checks
                    .record(&check, CheckResult { ok, detail }, self.out);
            }
            Fact::Verdict { verdict, causes } => {
                self.judged(verdict);
                self.verdicts.replay_judgement(&name, verdict, causes);
            }
            Fact::Changed { measured, .. } => {
                if let Some(changes) = measured {
                    new_work::take_logged(self.agent, &changes, at, self.out);
                }
            }
            Fact::TakenBack { .. } => self.agent.lifecycle_mut().take_back(),
            // The log does not say whether its process lived.
            Fact::Discovered { session, program } => {
                let attendance = Attendance::new(program, Liveness::LastWritten, at);

                self.agent.attend(session, attendance);
            }
            Fact::Unlisted { .. } => {
                self.agent.stop_attending(Origin::Discovered);
                self.agent.lifecycle_mut().retire();
            }
            Fact::Skipped { .. } => self.agent.skips_mut().count_one(),
            // These change nothing that a later fact or event does not.
            Fact::Tick { .. }
            | Fact::Prompt { .. }
            | Fact::Continued { .. }
            | Fact::Picked { .. }
            | Fact::Admitted { .. }
            | Fact::Refused { .. }
            | Fact::Note { .. } => {}
            // These are of no agent.
            Fact::Started { .. } | Fact::Stopped | Fact::Rule { .. } | Fact::Away { .. } => {}
        }
    }

    fn run_started(&mut self, finding: Option<FindingId>, at: Time) {
        let run = NewRun {
            agent: self.agent.name().clone(),
            started_at: at,
            finding,
            budgets: self.agent.spec().settings.budgets.clone(),
            // What was charged of a reservation is a fact of its own.
            reserved: Spend::new(),
            start: RunBeginning::Logged,
        };

        // A run that is still open lost its end to a crash.
        self.run_life().end(RunEnd::unknown(EndedBy::Crash, at));
        self.run_life().open(run);
        self.agent.record_effort(at, self.uptime);
        self.taken_on_again();
    }

    /// Lets an agent that is running or connecting go on. A new `run` or `watch` of its name has no
    /// fact of its own.
    fn taken_on_again(&mut self) {
        self.agent.lifecycle_mut().unfinish();
    }

    fn run_ended(&mut self, fact: Fact, at: Time) {
        let Fact::RunEnded {
            run,
            ok,
            ended_by,
            exit_code,
            summary,
            failed,
            outcome,
            fault,
            ..
        } = fact
        else {
            return;
        };

        let what = summary.clone().unwrap_or_else(|| "failed".to_owned());

        let wrapped = self.runs.wrapped().logged_as(self.agent.name(), run);
        let mut evidence = self.run_life().evidence(at);
        if fault.is_some() {
            let error = Outcome {
                summary: summary.clone(),
                fault,
                ..Outcome::default()
            };
            self.run_life().take_for_result(error, &mut evidence);
        }

        let result = if ok == Some(true) {
            RunResult::Succeeded
        } else if failed && wrapped.is_none() && self.has_reported_failure(ended_by) {
            RunResult::Failed(runs::failure_reported_as(summary.as_deref()))
        } else if failed {
            RunResult::Failed(what)
        } else if let Some(refusal) = refusal_of(&evidence, ended_by, what) {
            RunResult::Refused(refusal, evidence.reach)
        } else if ended_by == EndedBy::Budget {
            RunResult::OutOfBudget
        } else {
            RunResult::Stopped
        };

        // The first release's logs have no outcome.
        let outcome = match outcome {
            Some(outcome) => outcome,
            None if ended_by == EndedBy::Crash && ok != Some(true) => RunOutcome::CutOff,
            None => result.outcome(evidence.fault()),
        };

        let end = RunEnd {
            at,
            result,
            outcome,
            ended_by,
            ok,
            exit_code,
            summary,
        };
        match wrapped {
            Some(id) => self.wrapping().end(id, end, None),
            None => self
                .run_life()
                .end_with_outcome(end, Circumstances::default()),
        }
    }

    /// Whether the open run's summary is the agent's own reason, and not our word on how it ended.
    fn has_reported_failure(&self, ended_by: EndedBy) -> bool {
        let has_reason = |run: &OpenRun| {
            run.error().is_some() || run.outcome().and_then(Outcome::reason).is_some()
        };

        ended_by == EndedBy::Exit && self.runs.current(self.agent.name()).is_some_and(has_reason)
    }

    /// Fails the agent's latest run. A replay numbers its runs for itself.
    fn audit_failed(&mut self, why: String, at: Time) {
        let Some(run) = self.runs.of_agent(self.agent.name()).next().cloned() else {
            return;
        };

        self.runs.mark_audit_failed(run.id, &why);
        self.agent.health_mut().record_failure(Failure {
            at,
            finding: run.finding,
            what: why,
            ..Failure::default()
        });
    }

    fn pause_moved(&mut self, fact: Fact) {
        let Fact::Pause {
            resume_token,
            state,
            why,
            decision,
            note,
            option,
            input,
            by,
            rule,
            id: _,
        } = fact
        else {
            return;
        };

        // A replay numbers its pauses for itself, so the token is what names one.
        let Some(id) = self.pauses.find_by_token(self.agent.name(), &resume_token) else {
            return;
        };

        if let (Some(decision), Some(by)) = (decision, by) {
            let answer = Answer {
                decision,
                note,
                option,
                options: Vec::new(),
                input,
            };
            let rule = rule.and_then(|rule| rule.parse().ok());
            self.pauses.replay_answer(id, answer, &by, rule, self.out);
        }

        self.pauses.replay_move(id, state, why, self.out);

        let was_resumed = state == PauseState::Delivered && decision == Some(Decision::Resume);
        let had_stopped_run = [Gate::Time, Gate::Loop]
            .iter()
            .any(|gate| gates::token_of(gate) == resume_token);

        if was_resumed && had_stopped_run {
            self.out.observe(self.agent.name(), Observation::RunResumed);
        }
    }

    fn finding_moved(&mut self, id: &FindingId, state: FindingState, at: Time) {
        // A supervisor logs moves in its own queue, and of a watched queue only a dismissal.
        if state != FindingState::Dismissed {
            self.agent.findings_mut().replay_ownership(id);
        }

        watched_queue::follow(self.agent, id, state, at, self.uptime, self.out);
    }

    fn charged(&mut self, unit: &str, amount: Amount, at: Time) {
        let mut metering = self.metering(at);
        metering.charge(unit, amount);

        if unit == USD {
            metering.close_gap();
        }
    }

    fn estimated(&mut self, amount: Amount, at: Time) {
        // The event that replaced an estimate has taken it back already.
        if amount.is_positive() {
            self.metering(at).estimate(amount);
        }
    }

    fn account(&self, charged_at: Time) -> Account {
        Account {
            budgets: self.agent.spec().settings.budgets.clone(),
            run: self.runs.current(self.agent.name()).map(OpenRun::id),
            charged_at,
        }
    }

    fn metering(&mut self, at: Time) -> Metering<'_> {
        Metering {
            account: self.account(at),
            agent: self.agent,
            budgets: self.budgets,
            runs: self.runs,
            out: self.out,
            at,
        }
    }

    fn commanded(&mut self, did: OperatorAction, at: Time) {
        match did {
            OperatorAction::Hold => self.agent.lifecycle_mut().hold(),
            OperatorAction::Release => self.agent.lifecycle_mut().release(),
            OperatorAction::Stop if self.has_just_abandoned_run(at) => {
                self.agent.lifecycle_mut().reset();
            }
            OperatorAction::Stop => self.agent.lifecycle_mut().stop(),
            OperatorAction::Start => {
                self.agent.reset_failures();
                self.agent.health_mut().begin_afresh(at);
                self.agent.lifecycle_mut().unfinish();
            }
            OperatorAction::Tick => self.agent.lifecycle_mut().unfinish(),
            // Its history stays on show, and whatever takes its name next begins afresh.
            OperatorAction::Forget => {
                self.agent.lifecycle_mut().reset();
                self.agent.health_mut().begin_afresh(at);
                self.agent.metrics_mut().forget_bests();
            }
            OperatorAction::Say => self.prompted(at),
            OperatorAction::Attach => self.agent.lifecycle_mut().attach(at),
            // What these did has facts of its own.
            OperatorAction::Retry | OperatorAction::Dismiss | OperatorAction::Interrupt => {}
        }
    }

    fn prompted(&mut self, at: Time) {
        let is_subscribed = *self.agent.subscriber().link() == Link::Up;
        let owes_reply = is_subscribed || self.agent.turn().is_streamed();

        if owes_reply && !self.pauses.is_waiting(self.agent.name()) {
            self.agent.turn_mut().record_prompt();
        }
        if let Some(run) = self.runs.current_mut(self.agent.name()) {
            run.record_prompt(at);
        }
    }

    /// Whether a `stop` only gave up the run of an agent that we neither run nor subscribe to.
    fn has_just_abandoned_run(&self, at: Time) -> bool {
        let was_abandoned = |run: &RunRow| {
            run.ended_at == Some(at) && run.ended_by == Some(EndedBy::Operator) && run.ok.is_none()
        };

        let latest = self.runs.of_agent(self.agent.name()).next();
        *self.agent.subscriber().link() == Link::Down && latest.is_some_and(was_abandoned)
    }

    /// Takes the log's word for whether the agent had finished, which only its config could tell.
    fn judged(&mut self, verdict: Verdict) {
        let is_done_anyway = self.agent.has_reached_goals();
        let finish = if self.agent.goal().is_met() {
            Finish::Until
        } else {
            Finish::Ran
        };

        let lifecycle = self.agent.lifecycle_mut();
        if lifecycle.is_stopped() {
            return;
        }

        if verdict == Verdict::Done && !is_done_anyway {
            lifecycle.finish(finish);
            // No work is owed, whatever its last run met.
            self.agent.health_mut().clear_holdup();
        } else {
            lifecycle.unfinish();
        }
    }

    fn wrapping(&mut self) -> Wrapping<'_> {
        Wrapping {
            agent: self.agent,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        }
    }

    fn run_life(&mut self) -> RunLife<'_> {
        RunLife {
            agent: self.agent,
            budgets: self.budgets,
            pauses: self.pauses,
            runs: self.runs,
            out: self.out,
        }
    }
}

/// The refusal that ended a logged run which neither succeeded nor failed, if one did.
fn refusal_of(evidence: &RunEvidence, ended_by: EndedBy, what: String) -> Option<ProviderRefusal> {
    let outcome = evidence.outcome.as_ref();
    if let Some(refusal) = outcome.and_then(ProviderRefusal::in_result) {
        return Some(refusal);
    }

    match ended_by {
        EndedBy::Timeout => evidence.retrying.clone(),
        // Only exit code 75 is left, of the ways to end by itself with no success and no blame.
        EndedBy::Exit | EndedBy::Linger if evidence.fault() != Some(Fault::Interrupted) => {
            Some(ProviderRefusal::rate_limit(what))
        }
        EndedBy::Exit
        | EndedBy::Linger
        | EndedBy::OutputLimit
        | EndedBy::Budget
        | EndedBy::Operator
        | EndedBy::Crash
        | EndedBy::SpawnError => None,
    }
}
