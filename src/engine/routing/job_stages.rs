//! The two stages of a job that wait for a probe: the look before its run, and the reading after.

use super::raising::raise;
use super::{progress, queue};
use crate::engine::agent::{Agent, Job, Stage, is_in_queue};
use crate::engine::effect::Purpose;
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Errand, Processes};
use crate::engine::runs::RunResult;
use crate::model::ConfigPart;

/// Moves the agent's job on, if it was waiting for the probe that has now been done.
pub fn after_probe(
    agent: &mut Agent,
    pauses: &mut Pauses,
    processes: &mut Processes,
    out: &mut Outbox,
) {
    let Some(job) = agent.job_mut().take() else {
        return;
    };

    *agent.job_mut() = match job.stage().clone() {
        Stage::Inspecting => inspect(agent, job, pauses, processes, out),
        Stage::Measuring(result) => review(agent, job, &result, processes, out),
        Stage::Before | Stage::Admitting | Stage::Running | Stage::After | Stage::Until => {
            Some(job)
        }
    };
}

/// Takes a job past its pins, then its approval, then its `before`. Returns None if it cannot go on.
fn inspect(
    agent: &mut Agent,
    mut job: Job,
    pauses: &mut Pauses,
    processes: &mut Processes,
    out: &mut Outbox,
) -> Option<Job> {
    if is_obstructed(agent, &job) {
        if job.finding().is_none() {
            agent.timetable_mut().await_mending();
        }
        return None;
    }

    let name = name_of(agent, &job);
    let changed_pins = agent.pins().changed();

    if !changed_pins.is_empty() {
        let diff = agent.pins().diff(&changed_pins);
        job.show_pins(changed_pins);

        raise(agent, GateQuestion::changed_pins(&name, diff), pauses, out);
    } else if job.needs_approval() {
        let cwd = &job.task().settings.cwd;
        let question = GateQuestion::approval(&name, cwd, job.describe_plan());

        raise(agent, question, pauses, out);
    } else if let Some(before) = job.task().before.clone() {
        let settings = job.task().settings.clone();
        let errand = Errand::command(Purpose::Before, "before", before, settings);

        processes.start_errand(errand.of(agent.name()), out);
        job.enter(Stage::Before);
    } else {
        job.enter(Stage::Admitting);
    }

    Some(job)
}

/// Whether a file that the job needs is missing, or its finding has left the queue.
fn is_obstructed(agent: &Agent, job: &Job) -> bool {
    let Some(finding) = job.finding().and_then(|id| agent.findings().get(id)) else {
        return agent.pins().found_count() < agent.spec().pins.len();
    };

    let part = ConfigPart::Action(finding.action.clone());
    !is_in_queue(finding) || agent.probes().missing_for(&part).is_some()
}

/// The job, as a gate's question names it.
fn name_of(agent: &Agent, job: &Job) -> String {
    match job.finding().and_then(|id| agent.findings().get(id)) {
        Some(finding) => format!("{} for {}", finding.action, finding.id),
        None => "its run".to_owned(),
    }
}

/// Checks that a success showed in the metrics, and asks whether the loop's goal is reached. Returns
/// None if that ends the job.
fn review(
    agent: &mut Agent,
    mut job: Job,
    result: &RunResult,
    processes: &mut Processes,
    out: &mut Outbox,
) -> Option<Job> {
    if *result == RunResult::Succeeded
        && let Some(metric) = metric_to_move(agent, &job)
        && let Some(run) = job.run()
    {
        let action = job.finding().and_then(|id| queue::action_of(agent, id));
        let action = action.as_deref().unwrap_or("its run");

        progress::expect_movement(agent, &metric, action, run.started_at, out.now());
    }

    if agent.lifecycle().is_stopped() {
        return None;
    }

    let until = agent.spec().until.clone()?;
    let settings = agent.spec().settings.clone();
    let errand = Errand::command(Purpose::Until, "until", until, settings);

    processes.start_errand(errand.of(agent.name()), out);
    job.enter(Stage::Until);

    Some(job)
}

/// The metric that the job's finding names, or else the one that its task does.
fn metric_to_move(agent: &Agent, job: &Job) -> Option<String> {
    let finding = job.finding().and_then(|id| agent.findings().get(id));
    let named = finding.and_then(|finding| finding.moves.clone());

    named.or_else(|| job.task().moves.clone())
}
