//! Outcomes: metrics from events, files, commands and git.

use std::mem;
use std::sync::Arc;

use super::{metric_change, new_work, past_days, tasks};
use crate::engine::agent::{Agent, Movement, PartResult, ProbePart};
use crate::engine::dropped::Dropped;
use crate::engine::exit::Captured;
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::engine::processes::EndedProcess;
use crate::model::{
    Amount, Body, COMMITS, FILES_CHANGED, Fact, GitChange, MeasuredChange, MetricProbe, MetricRow,
    ProbeResult, Problem, Reading, RepositoryLook, Time,
};

/// The log names no more of the files that one probe found changed.
const FILES_LOGGED: usize = 100;

/// Applies a reading that is dated `at`.
pub fn read_metric(
    agent: &mut Agent,
    reading: &Reading,
    at: Time,
    out: &mut Outbox,
) -> Result<(), Dropped> {
    let known = agent.metrics().get(&reading.name);
    if known.is_some_and(MetricRow::counts_tasks) {
        return tasks::read_count(agent, reading, at, out);
    }

    let spec = agent.spec().clone();
    let declared = spec.metrics.get(&reading.name);

    let was_due = agent.is_progress_due();
    let movement = agent.metrics_mut().read(reading, declared, at, out.now())?;
    if !was_due && agent.is_progress_due() {
        agent.health_mut().begin_afresh(at);
    }

    match movement {
        Movement::Outdated => {}
        Movement::Flat => agent.health_mut().record_flat_reading(at),
        Movement::Worse(change) | Movement::Rebound(change) => {
            metric_change::record(agent, &reading.name, change, at, out);
        }
        Movement::Better(change) if agent.metrics().is_inferred(&reading.name) => {
            metric_change::record(agent, &reading.name, change, at, out);
            agent.health_mut().record_repository_change(at);
        }
        Movement::Better(change) => {
            metric_change::record(agent, &reading.name, change, at, out);
            agent.health_mut().record_progress(at);
            out.observe(agent.name(), Observation::Progress);
        }
    }

    Ok(())
}

/// Records that an action which began at `began_at` has succeeded, and should have moved `metric`.
pub fn expect_movement(agent: &mut Agent, metric: &str, action: &str, began_at: Time, at: Time) {
    // A history may reach back to before the metric's first value, which then includes its effect.
    let first_value_at = agent.metrics().get(metric).and_then(|row| row.first_at);
    let is_known = at >= first_value_at.unwrap_or(agent.lifecycle().first_seen());

    if is_known && !agent.metrics().has_moved_since(metric, began_at) {
        agent.health_mut().record_unmoved(metric, action, at);
    }
}

/// Takes in what a probe of the agent's files has found.
pub fn probed(agent: &mut Agent, result: ProbeResult, out: &mut Outbox) {
    if agent.probes().flaws() != result.flaws {
        agent.findings_mut().invalidate_summary();
    }

    agent.probes_mut().set_repository_name(result.repository);
    agent.probes_mut().files_read(result.flaws, out.now());
    agent
        .probes_mut()
        .set_awaits_own_work(result.awaits_own_work);
    agent.pins_mut().record(result.pins);

    // A pass stays spoiled by a file that was changed as the check began, even if it is back now.
    let goal = agent.goal();
    let is_checking = goal.running().is_some() || goal.awaiting_pins().is_some();
    if !goal.changed_pins().is_empty() && !is_checking {
        agent.compare_pins();
    }

    files_measured(agent, result.readings, out);
}

/// Takes in what a look at the agent's repository has found.
pub fn looked(agent: &mut Agent, look: RepositoryLook, out: &mut Outbox) {
    past_days::fill(agent, &look, out);

    let result = match look.git {
        Some(_) => PartResult::Given,
        None => PartResult::Failed,
    };
    let counts_git = look.git.is_some() && agent.metrics().are_all_inferred();

    let probes = agent.probes_mut();
    probes.part_ended(&ProbePart::Repository, result);
    probes.note_repository(&look);
    probes.set_counts_git(counts_git);

    if let Some(change) = look.git {
        repository_changed(agent, change, out);
    }
}

/// Records that a probe leaves the agent's repository alone.
pub fn note_no_look(agent: &mut Agent) {
    let probes = agent.probes_mut();

    probes.note_repository(&RepositoryLook::default());
    probes.set_counts_git(false);
}

/// Takes the readings of its progress files. A file's first value is as old as the file.
fn files_measured(agent: &mut Agent, readings: Vec<MetricProbe>, out: &mut Outbox) {
    let was_measured = agent.metrics().has_any_value();
    let has_value = |agent: &Agent, name: &str| {
        agent
            .metrics()
            .get(name)
            .is_some_and(|row| row.value.is_some())
    };

    for reading in readings {
        let had_value = has_value(agent, &reading.name);
        measured(agent, &reading.name, reading.value, out);

        let is_first = !had_value && has_value(agent, &reading.name);
        if is_first && let Some(at) = reading.written_at {
            agent
                .metrics_mut()
                .backdate_first_reading(&reading.name, at);
        }
    }

    if !was_measured && let Some(at) = agent.metrics().all_known_since() {
        agent.health_mut().record_stale_files(out.now() - at);
    }
}

fn repository_changed(agent: &mut Agent, mut change: GitChange, out: &mut Outbox) {
    if !agent.probes().counts_git() {
        return log_git_change(agent, change, None, out);
    }

    let commits = Amount::count(change.commits);
    let files = Amount::count(change.files.len() as u64 + change.unlisted_files);

    // The fact comes first, so that a replay knows the counts for what they are.
    let measured = new_work::take_measured(agent, mem::take(&mut change.changes), out);
    log_git_change(agent, change, Some(measured), out);

    count_from_git(agent, COMMITS, commits, out);
    count_from_git(agent, FILES_CHANGED, files, out);
}

/// Takes in what a metric's command printed.
pub fn command_ended(agent: &mut Agent, metric: &str, mut ended: EndedProcess, out: &mut Outbox) {
    let value = if let Captured::Number(value) = ended.take_captured()
        && ended.succeeded()
    {
        value
    } else {
        Err(Problem::new(format!("its command {}", ended.describe())))
    };

    let result = match value {
        Ok(_) => PartResult::Given,
        Err(_) => PartResult::Failed,
    };
    let part = ProbePart::Command(metric.to_owned());
    agent.probes_mut().part_ended(&part, result);

    if !ended.was_stopped() {
        measured(agent, metric, value, out);
    }
}

/// Takes a reading of our own. One that failed leaves the value as it was, since a half-written
/// file is not zero.
fn measured(agent: &mut Agent, name: &str, value: Result<Amount, Problem>, out: &mut Outbox) {
    let spec = agent.spec().clone();
    let Some(declared) = spec.metrics.get(name) else {
        return;
    };

    let value = match value {
        Ok(value) => value,
        Err(why) => return agent.probes_mut().mark_unreadable(name, why),
    };
    agent.probes_mut().mark_readable(name);

    if agent.metrics().get(name).and_then(|row| row.value) == Some(value) {
        return;
    }

    let reading = Reading {
        name: name.to_owned(),
        value: Some(value),
        add: None,
        goal: declared.goal,
        better: declared.better,
    };
    own_reading(agent, reading, out);
}

/// Adds to a metric of an agent that declares none. The first count is made even if it is zero.
fn count_from_git(agent: &mut Agent, name: &str, count: Amount, out: &mut Outbox) {
    if count == Amount::ZERO && agent.metrics().get(name).is_some() {
        return;
    }

    agent.metrics_mut().infer(name);

    let reading = Reading {
        name: name.to_owned(),
        add: Some(count),
        ..Reading::default()
    };
    own_reading(agent, reading, out);
}

/// Applies a reading of our own, and logs it as a `metric` event, so that a replay sees what we saw.
fn own_reading(agent: &mut Agent, reading: Reading, out: &mut Outbox) {
    let now = out.now();

    let event = Body::Metric(reading.clone()).into();
    out.event(agent.name(), Arc::new(event), now);
    agent.health_mut().record_own_reading(now);

    if let Err(dropped) = read_metric(agent, &reading, now, out) {
        agent.skips_mut().record(dropped.into(), out);
    }
}

fn log_git_change(
    agent: &mut Agent,
    change: GitChange,
    measured: Option<Vec<MeasuredChange>>,
    out: &mut Outbox,
) {
    let has_measured_any = measured.as_ref().is_some_and(|changes| !changes.is_empty());
    let has_counted_any = change.commits > 0 || !change.files.is_empty();
    if !has_counted_any && !has_measured_any && !change.has_carried_work {
        return;
    }

    // A run that only commits or merges what was measured before is no empty run.
    if measured.is_some() {
        agent.health_mut().record_repository_change(out.now());
    }

    let files = change.files.into_iter().take(FILES_LOGGED);
    let fact = Fact::Changed {
        run: agent.job().run().map(|run| run.id),
        commits: change.commits,
        files: files.map(|file| out.mask().hide(file)).collect(),
        details: change.details.masked(out.mask()),
        measured,
    };

    out.fact(agent.name(), fact);
}
