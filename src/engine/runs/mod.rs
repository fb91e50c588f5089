//! Runs: each is opened by a launch or by a watched agent's first step, and ends once.

mod closing_question;
mod end;
#[cfg(test)]
mod fuzz;
mod last_words;
mod open_run;
mod refusal;
mod reservations;
mod reset;
mod wrapped;

use std::collections::BTreeMap;

use serde_json::Value;

pub use self::closing_question::closing_question;
pub use self::end::{RunEnd, RunEvidence, RunResult, failure_reported_as};
pub use self::last_words::{SUMMARY_BYTES, excerpt};
use self::open_run::StandingError;
pub use self::open_run::{LONGEST_RETRY_DELAY, LastActivity, OpenRun};
pub use self::refusal::{ProviderRefusal, RunReach};
use self::reservations::Reservations;
pub use self::reset::lifts_at;
pub use self::wrapped::{Teller, WrappedRuns};
use super::by_agent::ByAgent;
use super::effect::{Aside, Effect};
use super::jump::Jump;
use super::observation::Observation;
use super::outbox::Outbox;
use super::table::{ClosedKeys, Table};
use crate::model::{
    AgentName, Amount, Changes, EndedBy, Fact, Fault, FindingId, Outcome, RunId, RunOutcome,
    RunRow, SessionRow, Spend, SpendGap, Time, words,
};

/// A run that is to be opened.
pub struct NewRun {
    pub agent: AgentName,
    pub started_at: Time,
    pub finding: Option<FindingId>,
    /// The budgets that it draws on, and what it has reserved in them.
    pub budgets: Vec<String>,
    pub reserved: Spend,
    pub start: RunBeginning,
}

/// How a run came to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunBeginning {
    /// We are launching a process for it.
    Launched,
    /// It is the next turn of a process of ours, which began with the run `first`.
    NextTurn {
        first: Option<RunId>,
        pid: Option<u32>,
    },
    /// An agent that is not our process has begun to work.
    Watched,
    /// A replayed log says that it began, and will say when it ends.
    Logged,
}

/// A run has ended, so its reservation is free and its gates are moot.
#[must_use]
#[derive(Debug, PartialEq)]
pub struct RunEnded;

/// Every open run, and the latest that have ended.
///
/// An agent has at most one open run beside those of `exec`, and a run's first result stands.
pub struct Runs {
    rows: Table<RunId, RunRow>,
    by_agent: ByAgent<RunId>,
    ended: ClosedKeys<RunId>,
    reservations: Reservations,
    last_id: RunId,
    open: BTreeMap<AgentName, OpenRun>,
    wrapped: WrappedRuns,
}

impl Runs {
    /// Loads the rows. Those that had not ended are taken up by [`Runs::reopen`].
    pub fn load(stored: Vec<RunRow>, last_id: RunId) -> Self {
        let mut runs = Self {
            rows: Table::default(),
            by_agent: ByAgent::default(),
            ended: ClosedKeys::load(stored.iter().map(|row| (row.id, row.ended_at))),
            reservations: Reservations::default(),
            last_id,
            open: BTreeMap::new(),
            wrapped: WrappedRuns::default(),
        };

        for row in stored {
            runs.index(&row);
            runs.rows.load(row.id, row);
        }

        runs
    }

    fn index(&mut self, row: &RunRow) {
        self.by_agent.insert(&row.agent, row.id);
        self.reservations.add(row);
    }

    pub fn get(&self, id: RunId) -> Option<&RunRow> {
        self.rows.get(&id)
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = &RunRow> {
        self.rows.rows()
    }

    /// The agent's runs, the latest first.
    pub fn of_agent(&self, agent: &AgentName) -> impl Iterator<Item = &RunRow> {
        let latest_first = self.by_agent.of(agent).rev();

        latest_first.filter_map(|id| self.get(id))
    }

    pub fn reservations(&self) -> &Reservations {
        &self.reservations
    }

    /// The runs that draw on a budget and have not ended.
    pub fn drawing_on(&self, budget: &str) -> impl Iterator<Item = &RunRow> {
        let unended = self.all().filter(|run| run.ended_at.is_none());

        unended.filter(move |run| run.budgets.iter().any(|name| name == budget))
    }

    pub fn last_id(&self) -> RunId {
        self.last_id
    }

    /// The agent's open run.
    pub fn current(&self, agent: &str) -> Option<&OpenRun> {
        self.open.get(agent)
    }

    pub fn current_mut(&mut self, agent: &str) -> Option<&mut OpenRun> {
        self.open.get_mut(agent)
    }

    /// The row of the agent's open run.
    pub fn current_row(&self, agent: &str) -> Option<&RunRow> {
        self.get(self.current(agent)?.id())
    }

    /// Opens a run for an agent that has none.
    pub fn open(&mut self, new: NewRun, out: &mut Outbox) -> RunId {
        debug_assert!(!self.open.contains_key(&new.agent));

        let id = self.last_id.next();
        self.last_id = id;

        let started = Fact::RunStarted {
            run: id,
            finding: new.finding.clone(),
            reserved: new.reserved.clone(),
            wrapped: false,
        };
        out.dated_fact(Some(&new.agent), started, new.started_at);
        out.observe(&new.agent, Observation::RunStarted);
        tracing::debug!(run = %id, agent = %new.agent, "a run started");

        let mut row = RunRow {
            id,
            agent: new.agent.clone(),
            finding: new.finding,
            started_at: new.started_at,
            reserved: new.reserved,
            budgets: new.budgets,
            ..RunRow::default()
        };
        let mut run = OpenRun::new(id, new.started_at);

        match new.start {
            RunBeginning::Launched => row.tail = Some(id),
            RunBeginning::NextTurn { first, pid } => {
                row.tail = first;
                row.pid = pid;
            }
            RunBeginning::Watched => {}
            RunBeginning::Logged => run.leave_end_to_log(),
        }

        self.index(&row);
        self.rows.insert(id, row);
        self.open.insert(new.agent, run);
        id
    }

    /// The open runs of `exec`. None of them is an agent's [`Runs::current`] one.
    pub fn wrapped(&self) -> &WrappedRuns {
        &self.wrapped
    }

    pub fn wrapped_mut(&mut self) -> &mut WrappedRuns {
        &mut self.wrapped
    }

    /// Opens a run of `exec`.
    pub fn open_wrapped(
        &mut self,
        agent: &AgentName,
        teller: Teller,
        at: Time,
        out: &mut Outbox,
    ) -> RunId {
        let id = self.last_id.next();
        self.last_id = id;

        let started = Fact::RunStarted {
            run: id,
            finding: None,
            reserved: Spend::new(),
            wrapped: true,
        };
        out.dated_fact(Some(agent), started, at);
        self.wrapped.insert(id, agent.clone(), teller, at);

        let process = self.wrapped.get(id).and_then(|run| run.process());
        let row = RunRow {
            id,
            agent: agent.clone(),
            pid: process.map(|process| process.pid),
            started_at: at,
            ..RunRow::default()
        };
        self.index(&row);
        self.rows.insert(id, row);

        id
    }

    /// Ends a run of `exec`, even one that an earlier supervisor left open.
    pub fn finish_wrapped(&mut self, id: RunId, end: RunEnd, out: &mut Outbox) {
        self.wrapped.remove(id);
        self.record_end(id, end, None, out);
    }

    /// Takes the end of what a command printed for its run's last words.
    pub fn set_last_words(&mut self, id: RunId, prose: &str) {
        if let Some(row) = self.rows.edit(&id) {
            row.last_words = last_words::excerpt(prose);
        }
    }

    /// Takes up a stored run that had not ended.
    pub fn reopen(&mut self, row: &RunRow, last_heard: Option<Time>) {
        let mut run = OpenRun::new(row.id, row.started_at);
        if let Some(at) = last_heard {
            run.restart_silence(at.max(row.started_at));
        }

        // A result would have ended a watched run.
        if row.tail.is_none()
            && row.ok == Some(false)
            && let Some(text) = row.summary.clone()
        {
            let at = run.worked_at();
            run.set_error(Some(StandingError { text, at }));
        }

        self.open.insert(row.agent.clone(), run);
    }

    /// Records an error that fails the agent's open run, unless a step or a success follows.
    pub fn record_error(&mut self, agent: &str, text: String, at: Time) {
        let text = words::line(&text, SUMMARY_BYTES);

        self.set_error(agent, Some(StandingError { text, at }));
    }

    /// Records that the agent's open run has got over its error, if it had one.
    pub fn clear_error(&mut self, agent: &str) {
        if self.current(agent).is_some_and(|run| run.error().is_some()) {
            self.set_error(agent, None);
        }
    }

    /// The run's row says the same, so that the error outlives a restart.
    fn set_error(&mut self, agent: &str, error: Option<StandingError>) {
        let Some(run) = self.open.get_mut(agent) else {
            return;
        };
        if run.outcome().is_some() {
            return;
        }

        if let Some(row) = self.rows.edit(&run.id()) {
            row.ok = if error.is_some() { Some(false) } else { None };
            row.summary = error.as_ref().map(|error| error.text.clone());
        }

        run.set_error(error);
    }

    pub fn set_pid(&mut self, id: RunId, pid: u32) {
        if let Some(row) = self.rows.edit(&id) {
            row.pid = Some(pid);
        }
    }

    /// Records which session a run is in, and what is known of that.
    pub fn identify(&mut self, id: RunId, session: &SessionRow) {
        let is_known = |row: &RunRow| row.session == session.id && row.identity == session.identity;

        if !self.get(id).is_some_and(is_known)
            && let Some(row) = self.rows.edit(&id)
        {
            row.session.clone_from(&session.id);
            row.identity.clone_from(&session.identity);
        }
    }

    /// Takes a message for the last words of the agent's open run, until it says more.
    pub fn record_message(&mut self, agent: &str, text: &str) {
        if let Some(run) = self.open.get(agent)
            && run.outcome().is_none()
            && let Some(excerpt) = last_words::excerpt(text)
            && let Some(row) = self.rows.edit(&run.id())
        {
            row.last_words = Some(excerpt);
        }
    }

    /// Takes the `prose` that an agent's process printed, which was no event, for the start of its
    /// open run's last words.
    pub fn record_printed(&mut self, agent: &str, prose: &str) {
        let Some(run) = self.open.get(agent) else {
            return;
        };
        if prose.is_empty() {
            return;
        }

        if let Some(row) = self.rows.edit(&run.id()) {
            row.last_words = last_words::of_parts([Some(prose), row.last_words.as_deref()]);
        }
    }

    /// Adds to what a run has spent.
    pub fn add_spend(&mut self, id: RunId, unit: &str, amount: Amount) {
        if let Some(row) = self.rows.edit(&id) {
            self.reservations.remove(row);
            *row.spend.entry(unit.to_owned()).or_default() += amount;
            self.reservations.add(row);
        }
    }

    /// Adds to the part of a run's spend that is an estimate.
    pub fn add_estimated(&mut self, id: RunId, unit: &str, amount: Amount) {
        if let Some(row) = self.rows.edit(&id) {
            *row.estimated.entry(unit.to_owned()).or_default() += amount;
        }
    }

    /// Records why some of a run's dollars are unknown, or that none are.
    pub fn set_gap(&mut self, id: RunId, gap: Option<SpendGap>) {
        if let Some(row) = self.rows.edit(&id) {
            row.gap = gap;
        }
    }

    /// Records the first result of the agent's run, and delivers it now, whenever its process may
    /// exit. Returns the run, or None if there is none or it had a result already.
    pub fn record_result(
        &mut self,
        agent: &AgentName,
        outcome: &Outcome,
        aside: Aside,
        at: Time,
        out: &mut Outbox,
    ) -> Option<&OpenRun> {
        let run = self.open.get_mut(agent)?;
        if run.outcome().is_some() {
            return None;
        }

        let summary = outcome.summary.as_deref();
        let summary = summary.map(|summary| words::line(summary, SUMMARY_BYTES));

        if let Some(row) = self.rows.edit(&run.id()) {
            row.ok = Some(outcome.ok);
            row.summary = summary.clone();

            // A message that more work followed is no part of the answer.
            let message = row.last_words.take();
            let closing_message = if *run.last_activity() == LastActivity::Replied {
                message.as_deref()
            } else {
                None
            };
            row.last_words = last_words::of_result(outcome, closing_message).or(message);
        }

        // The time may be in the part of the summary that is not kept.
        let refusal = ProviderRefusal::in_result(outcome);
        let resets_at = refusal.and_then(|_| lifts_at(Some(outcome), "", at, out.calendar()));

        if outcome.ok {
            let last_message = outcome.output.as_str().or(outcome.summary.as_deref());
            run.set_question(last_message.and_then(closing_question));
        }

        run.set_outcome(Outcome {
            resets_at,
            summary,
            output: Value::Null,
            denied: outcome.denied.clone(),
            ..*outcome
        });

        out.effect(Effect::Finished {
            agent: agent.clone(),
            run: run.id(),
            outcome: Box::new(outcome.clone()),
            aside,
        });

        Some(run)
    }

    /// Ends the agent's open run, if it has one.
    pub fn finish(&mut self, agent: &AgentName, end: RunEnd, out: &mut Outbox) -> Option<RunEnded> {
        let run = self.open.remove(agent)?;
        let fault = run.outcome().and_then(|outcome| outcome.fault);

        let ended = self.record_end(run.id(), end, fault, out);
        out.observe(agent, Observation::RunEnded);

        ended
    }

    /// Writes a run's end into its row, and logs it.
    fn record_end(
        &mut self,
        id: RunId,
        end: RunEnd,
        fault: Option<Fault>,
        out: &mut Outbox,
    ) -> Option<RunEnded> {
        let row = self.rows.edit(&id)?;
        let agent = &row.agent.clone();

        self.reservations.remove(row);
        self.ended.add(id);

        row.ended_at = Some(end.at);
        row.ended_by = Some(end.ended_by);
        row.ok = end.ok;
        row.outcome = Some(end.outcome);
        row.exit_code = end.exit_code;
        row.summary = end.summary.clone();

        let ended = Fact::RunEnded {
            run: row.id,
            ok: end.ok,
            ended_by: end.ended_by,
            exit_code: end.exit_code,
            summary: end.summary,
            spend: row.spend.clone(),
            spend_marks: row.spend_marks(),
            failed: matches!(end.result, RunResult::Failed(_)),
            outcome: row.outcome,
            fault,
        };
        out.dated_fact(Some(agent), ended, end.at);
        tracing::debug!(run = %row.id, %agent, by = %end.ended_by, ok = end.ok, "a run ended");

        Some(RunEnded)
    }

    /// Turns a run that reported success into a failure, because its `after` command disagrees.
    pub fn fail_audit(&mut self, id: RunId, what: &str, out: &mut Outbox) {
        self.mark_audit_failed(id, what);

        if let Some(row) = self.get(id) {
            let why = what.to_owned();
            out.fact(&row.agent, Fact::AuditFailed { run: id, why });
        }
    }

    /// Changes a run's row as [`Runs::fail_audit`] does, and logs nothing.
    pub fn mark_audit_failed(&mut self, id: RunId, what: &str) {
        if let Some(row) = self.rows.edit(&id) {
            row.ok = Some(false);
            row.outcome = Some(RunOutcome::Failed);
            row.summary = Some(what.to_owned());
        }
    }

    /// Records that a run whose success was in doubt got something done after all.
    pub fn confirm_success(&mut self, id: RunId) {
        if let Some(row) = self.rows.edit(&id) {
            row.outcome = Some(RunOutcome::Succeeded);
        }
    }

    /// Whether the agent's latest run was ended for going over a budget.
    pub fn was_cut_short_by_budget(&self, agent: &AgentName) -> bool {
        let latest = self.of_agent(agent).next();

        latest.is_some_and(|run| run.ended_by == Some(EndedBy::Budget))
    }

    /// Lets go of the open run of an agent that is gone.
    pub fn forget_agent(&mut self, agent: &AgentName) {
        self.open.remove(agent);
    }

    /// Moves the open runs with a clock that was set. Those that have ended are history, and stay.
    pub fn follow_clock(&mut self, jump: Jump) {
        for id in self.rows.keys_where(|row| row.ended_at.is_none()) {
            jump.follow(self.rows.edit(&id).map(|row| &mut row.started_at));
        }

        for run in self.open.values_mut() {
            run.follow_clock(jump);
        }
        self.wrapped.follow_clock(jump);
    }

    pub fn mark_all_changed(&mut self) {
        self.rows.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        if !self.rows.has_changes() {
            return;
        }

        self.rows
            .save(&mut changes.rows.runs, &mut changes.removed.runs);

        while let Some(id) = self.ended.take_surplus() {
            if let Some(row) = self.rows.unload(&id) {
                self.by_agent.remove(&row.agent, id);
            }
        }
    }
}
