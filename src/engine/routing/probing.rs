//! Begins the probes of an agent's files, repository and metric commands.

use std::path::PathBuf;

use super::{past_days, progress};
use crate::config::MetricSource;
use crate::engine::agent::{Agent, Depth, PartStart, ProbePart, Probes};
use crate::engine::alarm::Alarm;
use crate::engine::effect::{Effect, Purpose};
use crate::engine::outbox::Outbox;
use crate::engine::processes::{ProcessErrand, Processes};
use crate::engine::runs::Runs;

/// Begins the probe that is requested or due, if there is one.
pub fn probe_if_due(
    agent: &mut Agent,
    runs: &Runs,
    processes: &mut Processes,
    alarm: &Alarm,
    out: &mut Outbox,
) {
    let spec = agent.spec().clone();

    let may_commit = agent.probes().has_repository() && runs.current(agent.name()).is_some();
    let may_commit = may_commit || agent.is_watched_by_tasks();
    let read_every = if may_commit || Probes::has_polled_metrics(&spec) {
        Some(Probes::reading_gap(&spec))
    } else {
        None
    };

    if !agent.goal().changed_pins().is_empty() {
        agent.probes_mut().recheck_if_due(alarm);
    }

    let Some(depth) = agent.probes_mut().begin_if_due(read_every, alarm) else {
        return;
    };

    read_files(agent, out);
    if depth == Depth::FilesAndCommands && !agent.lifecycle().is_held() {
        start_metric_commands(agent, processes, out);
    }

    // This sets the alarm for the parts that have just been begun.
    agent.probes_mut().give_up_if_due(alarm);

    // Every part was still out, so no result is going to move the agent on.
    if agent.probes().are_done() {
        out.wake(agent.name());
    }
}

fn read_files(agent: &mut Agent, out: &mut Outbox) {
    let spec = agent.spec().clone();
    let start = agent.probes_mut().add_part(ProbePart::Files, out.now());

    // No run starts on a pinned file that has not been checked.
    if !spec.pins.is_empty() {
        agent.probes_mut().insist_on_files();
    }

    if start == PartStart::Begin {
        let git = begin_look(agent, out);
        let past = past_days::wanted(agent, out);

        out.effect(Effect::Probe { spec, git, past });
    }
}

/// Returns the folder whose repository is to be looked at, if one is.
fn begin_look(agent: &mut Agent, out: &Outbox) -> Option<PathBuf> {
    if !wants_git(agent) {
        progress::note_no_look(agent);
        return None;
    }

    match agent
        .probes_mut()
        .add_part(ProbePart::Repository, out.now())
    {
        PartStart::Begin => Some(agent.present_settings().cwd.clone()),
        PartStart::StillOut => None,
    }
}

/// Whether to look at the repository: to keep what its work changes, or for want of a metric.
fn wants_git(agent: &Agent) -> bool {
    let is_at_work = agent.job().is_in_hand() || agent.probes().lags_behind_run();

    let has_folder = agent.is_run_by_us() || agent.is_watched_by_tasks();

    has_folder && (is_at_work || agent.metrics().are_all_inferred())
}

fn start_metric_commands(agent: &mut Agent, processes: &mut Processes, out: &mut Outbox) {
    let spec = agent.spec().clone();

    for (name, metric) in &spec.metrics {
        let MetricSource::Command(command) = &metric.source else {
            continue;
        };

        let part = ProbePart::Command(name.clone());
        if agent.probes_mut().add_part(part, out.now()) == PartStart::StillOut {
            continue;
        }

        let purpose = Purpose::Measure(name.clone());
        let errand =
            ProcessErrand::command(purpose, name, command.clone(), spec.settings.for_helper());

        processes.start_errand(errand.of(agent.name()), out);
    }
}
