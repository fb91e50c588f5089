//! Runs that report success, and may have done nothing: one that was denied a tool, and one that
//! ends by asking a question with nobody there.
//!
//! Such a run is `blocked` or `asked`, unless something moved. What it changed is read only after it
//! has ended, so its success may be confirmed a moment later.

use crate::engine::agent::Agent;
use crate::engine::exit::{Captured, Exit};
use crate::engine::runs::{self, OpenRun, RunEnd, RunResult, Runs};
use crate::model::{RunOutcome, Span, Time};

/// Progress that an agent reports this soon after a run is that run's.
const LATE_REPORT: Span = Span::minutes(1);

/// Marks the end of a run whose success is in doubt. `exit` is that of our own process.
pub fn raise(agent: &mut Agent, run: &OpenRun, exit: Option<&Exit>, end: &mut RunEnd) {
    let has_moved = agent.health().has_moved_since(run.started_at());
    let is_barren_success = end.result == RunResult::Succeeded && !has_moved;
    let denied = run.outcome().filter(|outcome| !outcome.denied.is_empty());

    if is_barren_success && let Some(outcome) = denied {
        end.outcome = RunOutcome::Blocked;
        end.summary = outcome.reason();
    } else if is_barren_success && let Some(question) = unheard_question(agent, run, exit) {
        end.outcome = RunOutcome::Asked;
        end.summary.get_or_insert_with(|| question.clone());

        return agent
            .health_mut()
            .record_question(question, run.started_at());
    }

    agent.health_mut().clear_question();
}

/// Confirms the success of the agent's last run, if that was in doubt and has borne fruit.
pub fn settle(agent: &mut Agent, runs: &mut Runs, now: Time) {
    let history = agent.health().history();
    if history.asked.is_none() && history.denied.is_none() {
        return;
    }

    let Some(row) = runs.of_agent(agent.name()).next() else {
        return;
    };
    let is_doubted = matches!(row.outcome, Some(RunOutcome::Asked | RunOutcome::Blocked));
    if row.ok != Some(true) || !is_doubted {
        return;
    }

    // What moves later may be anyone's work.
    let has_just_ended = row.ended_at.is_some_and(|at| now - at <= LATE_REPORT);
    let is_its_work = has_just_ended || agent.probes().lags_behind_run();
    let has_moved = is_its_work && agent.health().has_moved_since(row.started_at);

    if has_moved || agent.goal().is_met() {
        runs.confirm_success(row.id);
        agent.health_mut().clear_question();
    }
}

/// The question that a run ended with, if nobody was there to answer it.
fn unheard_question(agent: &Agent, run: &OpenRun, exit: Option<&Exit>) -> Option<String> {
    // An agent that we only watch may have somebody at its own terminal.
    let exit = exit?;

    // With no metric, its edits are all that can show that it got something done.
    let has_worked_unmeasured = run.has_edited_a_file() && !agent.metrics().has_any_value();
    if agent.spec().conversation || has_worked_unmeasured {
        return None;
    }

    // A plain program has no result, so what it printed stands in.
    if let Captured::Printed(text) = &exit.captured {
        return runs::closing_question(text);
    }

    run.question().map(str::to_owned)
}
