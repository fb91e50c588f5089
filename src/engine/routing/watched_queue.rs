//! A queue that is not ours to work, followed by its `finding` events or by a log.

use super::{progress, queue, tasks};
use crate::engine::agent::Agent;
use crate::engine::dropped::Dropped;
use crate::engine::outbox::Outbox;
use crate::engine::uptime::Uptime;
use crate::model::{FindingRow, FindingState, FindingUpdate, Time};

/// Applies a `finding` event that is dated `at`.
pub fn hear(
    agent: &mut Agent,
    update: &FindingUpdate,
    at: Time,
    uptime: &Uptime,
    out: &mut Outbox,
) -> Result<(), Dropped> {
    if tasks::is_about_task(agent, update) {
        return tasks::hear(agent, update, at, out);
    }

    let finding = agent.findings_mut().update(update.clone(), at)?;

    // Only our own queue moves a scanner's findings.
    if finding.is_ours() {
        return Ok(());
    }

    let health = agent.health_mut();
    health.count_report_tick(&finding, update.state, at);

    if update.state == Some(FindingState::Reported) {
        record_report(agent, &finding, at);
    }
    if let Some(state) = update.state {
        follow(agent, &finding.id, state, at, uptime, out);
    }

    Ok(())
}

fn record_report(agent: &mut Agent, finding: &FindingRow, at: Time) {
    let cooldown = agent.spec().settings.cooldown;
    let health = agent.health_mut();

    health.count_report_round();

    if let Some(before) = finding.handled_at
        && (at - before).abs() < cooldown
    {
        // A history may list its newest entries first.
        health.record_repeat(&finding.id, before.min(at), before.max(at));
    }
}

/// Follows a finding into a new state.
pub fn follow(
    agent: &mut Agent,
    id: &str,
    state: FindingState,
    at: Time,
    uptime: &Uptime,
    out: &mut Outbox,
) {
    let last_handled = agent.health().history().handled_at;
    let Some(followed) = agent.findings_mut().follow(id, state, at, last_handled) else {
        return;
    };

    if followed.is_attempt {
        agent.record_effort(at, uptime);
        agent.day_mut().record_work(at, out);
    }

    if let Some(metric) = &followed.moves
        && state == FindingState::Done
    {
        progress::expect_movement(agent, metric, &followed.action, followed.began_at, at);
    }

    queue::count_outcome(agent, id, at, out);
}
