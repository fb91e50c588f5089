//! The watch on a run's processes: when they are frozen, sampled, or stopped at a gate.

use crate::engine::agent::Agent;
use crate::engine::alarm::Alarm;
use crate::engine::causes::Case;
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Processes, Restraint};
use crate::engine::runs::Runs;

/// Freezes or thaws the agent's processes. Time on a pause or held counts toward no limit.
pub fn freeze_or_thaw(
    agent: &mut Agent,
    pauses: &Pauses,
    processes: &mut Processes,
    runs: &mut Runs,
    out: &mut Outbox,
) {
    let now = out.now();
    let restraint = restraint_on(agent, pauses);

    for process in processes.of_agent(agent.name()) {
        process.restrain(restraint, out);
    }

    if restraint != Restraint::Free {
        agent.lifecycle_mut().record_restrained(now);
    } else if let Some(waited) = agent.lifecycle_mut().record_free(now) {
        agent.health_mut().discount_wait(waited, now);

        if let Some(run) = runs.current_mut(agent.name()) {
            run.restart_silence(now);
        }
    }
}

fn restraint_on(agent: &Agent, pauses: &Pauses) -> Restraint {
    if agent.lifecycle().is_held() {
        Restraint::Held
    } else if pauses.is_frozen_at_gate(agent.name()) {
        Restraint::Gated
    } else if pauses.is_waiting(agent.name()) {
        Restraint::Waiting
    } else {
        Restraint::Free
    }
}

/// Has the tree of a run that has gone quiet sampled, to find out what it waits for.
pub fn sample_if_quiet(
    agent: &Agent,
    runs: &Runs,
    processes: &mut Processes,
    alarm: &Alarm,
    out: &mut Outbox,
) {
    if let Some(run) = runs.current(agent.name())
        && run.is_underway()
        && let Some(process) = processes.work_of_mut(agent.name())
        && process.is_on_the_clock()
    {
        process.sample_if_due(run.heard_at(), alarm, out);
    }
}

/// The gate for a run that has passed a limit of `pause_after`, if it has.
///
/// `loop_evidence` says why its steps are a loop, if they are.
pub fn passed_limit(
    case: &Case,
    loop_evidence: impl FnOnce() -> Option<String>,
) -> Option<GateQuestion> {
    let run = case.run().filter(|run| run.is_underway())?;
    let process = case.process().filter(|it| it.is_on_the_clock())?;
    let last_step = || run.describe_last_step(case.calendar, case.now());

    if let Some(running_time) = process.overtime(case.alarm) {
        return Some(GateQuestion::overtime(running_time, &last_step()));
    }

    if process.settings().pause_after.step_loop {
        return Some(GateQuestion::step_loop(&loop_evidence()?, &last_step()));
    }

    None
}
