//! An agent's task file: its tasks as findings, and `tasks done` beside the git measure.
//!
//! Each tick and each reopening moves the count at once. The file's total then adds what was written
//! down as done. A total that is lower only shows that done tasks have been pruned.

use super::{metric_change, queue};
use crate::engine::agent::{Agent, Movement, TaskMove};
use crate::engine::dropped::Dropped;
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::model::{Amount, Body, FindingRow, FindingUpdate, Reading, TASKS_DONE, Time};

/// Whether a `finding` event is about a task.
pub fn is_about_task(agent: &Agent, update: &FindingUpdate) -> bool {
    let known = agent.findings().get(&update.id);

    update.is_task() || (update.action.is_none() && known.is_some_and(FindingRow::is_task))
}

/// Applies an event that only moves a task up or down the queue, and returns whether it was one.
///
/// One new line moves every task below it, which is not worth a line of the log each.
pub fn take_if_only_reordered(agent: &mut Agent, body: &Body, at: Time) -> bool {
    let Body::Finding(update) = body else {
        return false;
    };

    let is_as_it_was = agent.findings().get(&update.id).is_some_and(|row| {
        row.is_task() && update.state == Some(row.state) && update.title == row.title
    });
    if !update.is_task() || !is_as_it_was {
        return false;
    }

    let update = FindingUpdate::clone(update);
    agent.findings_mut().follow_task(update, at).is_ok()
}

/// Applies a task's `finding` event that is dated `at`.
pub fn hear(
    agent: &mut Agent,
    update: &FindingUpdate,
    at: Time,
    out: &mut Outbox,
) -> Result<(), Dropped> {
    // Tasks are resolved too when their file leaves the config.
    if update.is_task() {
        agent.metrics_mut().count_tasks();
    }

    let one = Amount::whole(1);
    let task_move = agent.findings_mut().follow_task(update.clone(), at)?;
    let Some(count) = agent.metrics().tasks_done().and_then(|row| row.value) else {
        return Ok(());
    };

    match task_move {
        TaskMove::Neither => Ok(()),
        TaskMove::Ticked => {
            queue::count_outcome(agent, &update.id, at, out);
            read_count(agent, &total_of(count + one), at, out)
        }
        TaskMove::Reopened => apply(agent, &total_of(count - one), at, out),
        TaskMove::Restored => {
            agent.metrics_mut().rebase(TASKS_DONE, count + one);
            Ok(())
        }
    }
}

/// Applies the file's count of its done tasks, as of `at`.
pub fn read_count(
    agent: &mut Agent,
    reading: &Reading,
    at: Time,
    out: &mut Outbox,
) -> Result<(), Dropped> {
    let before = agent.metrics().tasks_done().and_then(|row| row.value);
    if let Some(total) = reading.value
        && before > Some(total)
    {
        agent.metrics_mut().rebase(TASKS_DONE, total);
    }

    // The file's date may be long before the first reading, and no clock is to start from there.
    let read_at = if before.is_some() { at } else { out.now() };
    apply(agent, reading, read_at, out)?;

    if before.is_none() {
        date_first_count(agent, at, out.now());
    }

    Ok(())
}

fn total_of(count: Amount) -> Reading {
    Reading {
        name: TASKS_DONE.to_owned(),
        value: Some(count),
        ..Reading::default()
    }
}

fn apply(agent: &mut Agent, reading: &Reading, at: Time, out: &mut Outbox) -> Result<(), Dropped> {
    let was_due = agent.is_progress_due();
    let was_measured = agent.metrics().has_any_value();

    // A file has one present state, whatever its date.
    let movement = agent.metrics_mut().read(reading, None, at, at)?;

    // A loop at work cannot win more time by adding a task to a finished plan.
    let is_at_work = agent.health().history().effort.last.is_some();
    if !was_due && agent.is_progress_due() && !(was_measured && is_at_work) {
        agent.health_mut().restart_clock(at);
    }

    match movement {
        Movement::Outdated => {}
        Movement::Flat => agent.health_mut().record_flat_reading(at),
        Movement::Better(change) if is_tick_progress(agent) => {
            metric_change::record(agent, TASKS_DONE, change, at, out);
            agent.health_mut().record_progress(at);
            out.observe(agent.name(), Observation::Progress);
        }
        Movement::Better(change) | Movement::Rebound(change) | Movement::Worse(change) => {
            metric_change::record(agent, TASKS_DONE, change, at, out);
        }
    }

    Ok(())
}

/// A tick is only the agent's word. It stands unless git has something to say of the work behind it.
fn is_tick_progress(agent: &Agent) -> bool {
    let history = agent.health().history();
    let has_barren_work = history.effort.last.is_some() || history.barren.is_some();

    !agent.metrics().has_git_counts() || !has_barren_work
}

/// For an agent that we only watch, the first count is as old as the file.
fn date_first_count(agent: &mut Agent, written_at: Time, now: Time) {
    if !agent.is_watched_by_tasks() || agent.health().history().moved_at.is_some() {
        return;
    }

    let metrics = agent.metrics_mut();
    metrics.backdate_first_reading(TASKS_DONE, written_at);

    if metrics.goals_met() == Some(false)
        && let Some(since) = metrics.all_known_since()
    {
        agent.health_mut().record_stale_files(now - since);
    }
}
