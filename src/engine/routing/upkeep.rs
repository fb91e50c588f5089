//! What goes on beside an agent's work: its subscription, its probes, and the watch on its processes.

use crate::config::MetricSource;
use crate::engine::agent::{Agent, Depth, Probes};
use crate::engine::alarm::Alarm;
use crate::engine::causes::Case;
use crate::engine::duty::Duty;
use crate::engine::effect::{Effect, Purpose};
use crate::engine::gates::GateQuestion;
use crate::engine::input::Link;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{Errand, Processes, Restraint};
use crate::engine::runs::Runs;

/// Subscribes or unsubscribes, so that the agent is subscribed by its present spec exactly while we
/// follow it.
pub fn keep_subscribed(agent: &mut Agent, duty: Duty, pauses: &mut Pauses, out: &mut Outbox) {
    let lifecycle = agent.lifecycle();
    let is_followed = duty.acts() && lifecycle.is_enabled() && !lifecycle.is_stopped();

    let wanted = if is_followed && agent.spec().subscription().is_some() {
        Some(agent.spec().clone())
    } else {
        None
    };
    if wanted.as_ref() == agent.subscription().subscribed() {
        return;
    }

    link_changed(agent, Link::Down, pauses, out);
    agent.subscription_mut().unsubscribe(out);

    if let Some(spec) = wanted {
        agent.subscription_mut().subscribe(spec, out);
    }
}

/// Takes in news of a connection. News that comes after we have unsubscribed is passed over.
pub fn link_changed(agent: &mut Agent, link: Link, pauses: &mut Pauses, out: &mut Outbox) {
    let subscription = agent.subscription();
    if subscription.subscribed().is_none() || *subscription.link() == link {
        return;
    }

    match link {
        Link::Up => pauses.connected(agent.name(), out),
        Link::Down | Link::Failed(_) => pauses.disconnected(agent.name()),
    }

    agent.subscription_mut().set_link(link, out);
}

/// Begins the probe that is requested or due, if there is one.
pub fn probe_if_due(
    agent: &mut Agent,
    runs: &Runs,
    processes: &mut Processes,
    alarm: &Alarm,
    out: &mut Outbox,
) {
    let spec = agent.spec().clone();

    let may_commit = agent.probes().counts_git() && runs.current(agent.name()).is_some();
    let read_every = if may_commit || Probes::has_polled_metrics(&spec) {
        Some(Probes::reading_gap(&spec))
    } else {
        None
    };

    let Some(depth) = agent.probes_mut().begin_if_due(read_every, alarm) else {
        return;
    };

    let git = if wants_git(agent) {
        Some(agent.present_settings().cwd.clone())
    } else {
        None
    };
    out.effect(Effect::Probe { spec, git });

    if depth == Depth::FilesAndCommands && !agent.lifecycle().is_held() {
        start_metric_commands(agent, processes, out);
    }
}

/// Whether to look at the repository: to log what an action changed, or for want of a metric.
fn wants_git(agent: &Agent) -> bool {
    let acts_on_finding = agent.job().is_some_and(|job| job.finding().is_some());
    let is_run_by_us = agent.spec().work().next().is_some();

    acts_on_finding || (is_run_by_us && agent.metrics().are_all_inferred())
}

fn start_metric_commands(agent: &mut Agent, processes: &mut Processes, out: &mut Outbox) {
    let spec = agent.spec().clone();

    for (name, metric) in &spec.metrics {
        let MetricSource::Command(command) = &metric.source else {
            continue;
        };

        let purpose = Purpose::Measure(name.clone());
        let errand = Errand::command(purpose, name, command.clone(), spec.settings.for_helper());

        processes.start_errand(errand.of(agent.name()), out);
        agent.probes_mut().await_command(name);
    }
}

/// Freezes or thaws the agent's processes. Time on a pause or held counts toward no limit.
pub fn keep_time(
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
