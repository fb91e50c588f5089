//! What an agent is doing, which gives its verdict when no cause does.

use super::case::Case;
use crate::config::Kind;
use crate::engine::duty::Duty;
use crate::model::{Liveness, Origin, Outcome, Span, TerminalState};

/// A process that has given its result has mostly gone by then, and what it left has been judged.
const TIME_TO_EXIT: Span = Span::seconds(2);

/// A session with no known process is taken to be at work for this long after its log was written.
const FRESHLY_WRITTEN: Span = Span::minutes(2);

/// How an agent stands with its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occupation {
    /// In a run, or in what comes before or after one.
    Busy,
    /// More work may come without the operator.
    BetweenRuns,
    /// Nothing more is run unless the operator asks, though it has not finished.
    AtRest,
    /// It has no work left, or has been stopped.
    Finished,
}

pub fn of(case: &Case) -> Occupation {
    if let Some(attendance) = case.agent.attendance() {
        return of_discovered(attendance.liveness(), case);
    }

    if is_busy(case) && !lacks_supervisor(case) {
        Occupation::Busy
    } else if has_finished(case) {
        Occupation::Finished
    } else if is_at_rest(case) {
        Occupation::AtRest
    } else {
        Occupation::BetweenRuns
    }
}

fn of_discovered(liveness: &Liveness, case: &Case) -> Occupation {
    let is_busy = match (liveness.state(), case.run()) {
        (Some(TerminalState::Busy | TerminalState::Waiting(_)), _) => true,
        (Some(TerminalState::Idle), _) | (_, None) => false,
        (Some(TerminalState::InMenu | TerminalState::Untold), Some(_)) => true,
        (None, Some(run)) => !case.has_lasted(run.heard_at(), FRESHLY_WRITTEN),
    };

    if is_busy {
        Occupation::Busy
    } else {
        Occupation::AtRest
    }
}

/// Whether only a supervisor could run it, and there is none.
fn lacks_supervisor(case: &Case) -> bool {
    case.duty == Duty::Offline && case.agent.is_run_by_us()
}

fn is_busy(case: &Case) -> bool {
    let agent = case.agent;
    let spec = agent.spec();

    let is_in_run = case.run().is_some_and(|run| run.is_underway())
        || case.runs.wrapped().has_any_of(agent.name());
    let is_in_finding = agent.findings().summary().running > 0;
    let is_in_job = agent.job().is_in_hand() && !spec.conversation && !only_lingers(case);
    let is_reopening = agent.job().is_before_run() && agent.session().id().is_some();
    let is_in_check = agent.goal().is_owed() && agent.lifecycle().is_enabled();
    let is_about_to_run = agent.wants_to_run() && matches!(spec.kind, Kind::Process(_));

    is_in_run || is_in_finding || is_in_job || is_reopening || is_in_check || is_about_to_run
}

fn has_finished(case: &Case) -> bool {
    match case.agent.lifecycle().finished() {
        Some(_) => !case.agent.has_ended_short_of_goal(),
        None => case.agent.has_reached_goals() || only_lingers(case),
    }
}

/// Whether its one run has reported a success that nothing puts in doubt, and is slow to exit.
fn only_lingers(case: &Case) -> bool {
    let agent = case.agent;
    let Some(run) = case.run() else {
        return false;
    };

    let is_clear = |outcome: &Outcome| outcome.ok && outcome.denied.is_empty();
    let has_succeeded = run.outcome().is_some_and(is_clear) && run.question().is_none();
    let is_audited = agent.spec().work().any(|(_, task)| task.after.is_some());
    if !has_succeeded || is_audited || !agent.runs_once() {
        return false;
    }

    case.has_lasted(run.heard_at(), TIME_TO_EXIT)
}

fn is_at_rest(case: &Case) -> bool {
    let agent = case.agent;
    let lifecycle = agent.lifecycle();

    // The command of a `run` goes with the supervisor that was given it.
    let is_left_over = lifecycle.origin() == Origin::Run && !lifecycle.is_enabled();
    let is_not_started = agent.is_run_by_us() && !case.is_supervised();
    let cannot_run = is_left_over || is_not_started || lacks_supervisor(case);

    cannot_run || lifecycle.finished().is_some() || agent.spec().conversation
}
