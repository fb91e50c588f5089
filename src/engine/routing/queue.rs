//! Our own queue: where each outcome leaves a finding, and what that means for its agent.

use super::raising::raise;
use crate::config::Settings;
use crate::engine::agent::{Agent, FindingSetback};
use crate::engine::duty::Duty;
use crate::engine::gates::{GateQuestion, Occasion};
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::refusal::CommandRefusal;
use crate::engine::runs::{ProviderRefusal, RunResult};
use crate::model::{
    Amount, Filing, FindingId, FindingRow, FindingState, HoldupKind, TallyKind, Time,
};

/// A rate limit that has come back this often may be one finding's own, so another gets a turn.
const LIMITS_IN_A_ROW: u32 = 3;

/// Counts and keeps, for the reports, the outcome by which a finding has just been filed.
pub fn count_outcome(agent: &mut Agent, id: &str, at: Time, out: &mut Outbox) {
    let Some(row) = agent.findings().get(id) else {
        return;
    };

    let kind = match row.state {
        FindingState::Done => TallyKind::Done,
        FindingState::Reported => TallyKind::Reported,
        FindingState::Failed | FindingState::Parked => TallyKind::Failed,
        FindingState::Running
        | FindingState::Blocked
        | FindingState::Refused
        | FindingState::Queued
        | FindingState::Resolved
        | FindingState::Dismissed => return,
    };

    let filing = Filing {
        at,
        agent: row.agent.clone(),
        id: row.id.clone(),
        action: row.action.clone(),
        title: row.title.clone(),
        state: row.state,
        why: row.why.clone(),
    };

    // A task that is ticked has passed over no finding.
    let is_handled = kind != TallyKind::Failed && !row.is_task();

    let tallies = agent.tallies_mut();
    tallies.add(kind, &filing.action, Amount::whole(1), at, out);
    out.filing(filing);

    if is_handled {
        agent.health_mut().record_handled(at);
    }
}

/// The action of a finding, if there is such a finding.
pub fn action_of(agent: &Agent, id: &str) -> Option<String> {
    agent.findings().get(id).map(|row| row.action.clone())
}

/// Files a finding as done or reported.
pub fn file_as_handled(agent: &mut Agent, id: &str, state: FindingState, out: &mut Outbox) {
    let Some(action) = action_of(agent, id) else {
        return;
    };
    let cooldown = agent.settings_of_action(&action).cooldown;

    agent.findings_mut().mark_handled(id, state, cooldown, out);
    count_outcome(agent, id, out.now(), out);
}

/// Files a tick's reports, and counts the tick if reports were all that it had.
pub fn file_reports(agent: &mut Agent, out: &mut Outbox) {
    for id in agent.findings().due_reports() {
        file_as_handled(agent, &id, FindingState::Reported, out);
    }

    let findings = agent.findings();
    if findings.summary().reports > 0 && findings.summary().with_action == 0 {
        agent.health_mut().count_report_round();
    } else {
        agent.health_mut().clear_report_rounds();
    }
}

/// Moves a finding by how its action turned out. `settings` are the action's.
pub fn action_ended(
    agent: &mut Agent,
    id: &FindingId,
    result: &RunResult,
    settings: &Settings,
    duty: Duty,
    out: &mut Outbox,
) {
    match result {
        RunResult::Succeeded => file_as_handled(agent, id, FindingState::Done, out),
        RunResult::Failed(why) => {
            let findings = agent.findings_mut();
            findings.back_off(id, FindingSetback::Failed, why.clone(), settings, out);

            count_outcome(agent, id, out.now(), out);
        }
        RunResult::Refused(refusal, _) => defer(agent, id, describe_refusal(refusal), out),
        RunResult::OutOfBudget => defer(agent, id, "its budget is spent".to_owned(), out),
        RunResult::Stopped => {
            // After a shutdown, the next supervisor takes it up at once.
            let not_before = if duty == Duty::Closing {
                None
            } else {
                Some(out.now() + settings.backoff)
            };

            let why = "its run was stopped".to_owned();
            agent.findings_mut().put_back(id, why, not_before, out);
        }
    }
}

/// Queues a finding again for when the agent may work.
fn defer(agent: &mut Agent, id: &FindingId, why: String, out: &mut Outbox) {
    if agent.health().refusals_in_a_row() >= LIMITS_IN_A_ROW {
        let other = agent.findings().longest_untried_besides(id);
        let other = other.map(|row| row.id.clone());

        agent.tick_mut().set_first_in_line(other);
    }

    // Any other wait is only the agent's, so that whatever ends it early frees the finding too.
    let holdup = agent.health().history().holdup.as_ref();
    let limit = holdup.filter(|holdup| holdup.kind == HoldupKind::RateLimit);
    let not_before = limit.and_then(|limit| limit.next_try);

    agent.findings_mut().put_back(id, why, not_before, out);
}

fn describe_refusal(refusal: &ProviderRefusal) -> String {
    let kind = match refusal.kind {
        HoldupKind::RateLimit => "rate limited",
        HoldupKind::Outage => "its provider is down",
        HoldupKind::NoCredit => "out of credit",
    };

    format!("{kind}: {}", refusal.what)
}

/// Lets a finding that the operator turned down rest for the agent's cooldown.
pub fn pass_over(agent: &mut Agent, id: &str, why: &str, out: &mut Outbox) {
    let cooldown = agent.spec().settings.cooldown;

    agent.findings_mut().pass_over(id, why, cooldown, out);
}

/// Deals with a finding whose action a crash cut off, so that it is not known how far that got.
pub fn cut_off(
    agent: &mut Agent,
    id: &FindingId,
    duty: Duty,
    pauses: &mut Pauses,
    out: &mut Outbox,
) {
    let Some(action) = action_of(agent, id) else {
        return;
    };

    let task = agent.spec().action(&action);
    if task.is_some_and(|task| task.settings.idempotent) {
        return agent.findings_mut().requeue_after_crash(id, out);
    }

    agent.findings_mut().park_after_crash(id, out);

    if duty.acts() {
        raise(agent, GateQuestion::cut_off(id, &action), pauses, out);
    }
}

/// Deals with the findings whose actions were running under the last supervisor.
pub fn recover(agent: &mut Agent, duty: Duty, pauses: &mut Pauses, out: &mut Outbox) {
    let was_running = |row: &FindingRow| row.is_ours() && row.state == FindingState::Running;

    for id in agent.findings().ids_where(was_running) {
        cut_off(agent, &id, duty, pauses, out);
    }
}

/// Queues a finding afresh, and gives it the next turn.
pub fn retry(
    agent: &mut Agent,
    id: &FindingId,
    pauses: &mut Pauses,
    out: &mut Outbox,
) -> Result<(), CommandRefusal> {
    check_not_of_plan(agent, id)?;
    agent.findings_mut().retry(id, out)?;

    pauses.close_gates(agent.name(), &Occasion::FindingRetried(id.clone()), out);
    pauses.close_gates(agent.name(), &Occasion::FailuresReset, out);

    agent.timetable_mut().clear_failures();
    agent.health_mut().allow_try();
    agent.tick_mut().ensure_slot();
    agent.tick_mut().set_first_in_line(Some(id.clone()));

    Ok(())
}

pub fn dismiss(
    agent: &mut Agent,
    id: &FindingId,
    pauses: &mut Pauses,
    out: &mut Outbox,
) -> Result<(), CommandRefusal> {
    check_not_of_plan(agent, id)?;
    agent.findings_mut().dismiss(id, out)?;
    left_queue(agent, id, pauses, out);

    Ok(())
}

fn check_not_of_plan(agent: &Agent, id: &FindingId) -> Result<(), CommandRefusal> {
    let steps = agent.session().row().plan.steps();
    let is_step = steps.iter().any(|step| step.finding_id() == *id);

    if is_step && agent.findings().get(id).is_none() {
        return Err(CommandRefusal::StepOfPlan(id.clone()));
    }

    Ok(())
}

/// Resolves the findings that pass the test, since no scanner finds them any more.
pub fn resolve(
    agent: &mut Agent,
    is_gone: impl Fn(&FindingRow) -> bool,
    pauses: &mut Pauses,
    out: &mut Outbox,
) {
    for id in agent.findings().resolvable(is_gone) {
        agent.findings_mut().mark_resolved(&id, out);
        left_queue(agent, &id, pauses, out);
    }
}

/// Drops what waited on a finding that is out of the queue: its failure, its gates, and its job if
/// that has started nothing.
fn left_queue(agent: &mut Agent, id: &FindingId, pauses: &mut Pauses, out: &mut Outbox) {
    if agent.health().failed_finding() == Some(id) {
        agent.health_mut().clear_failure();
    }

    pauses.close_gates(agent.name(), &Occasion::FindingLeftQueue(id.clone()), out);

    let job = agent.job_mut();
    if job.finding() == Some(id) && job.is_before_run() && job.drop_if_idle().is_some() {
        pauses.close_gates(agent.name(), &Occasion::JobDropped, out);
    }
}
