//! The progress of an agent with no metric: what is new in its repository.

use crate::engine::agent::{Agent, ProbePart, Ran};
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::engine::runs::RunResult;
use crate::model::{COMMITS, FILES_CHANGED, MeasuredChange, TextVisitor, Time, Worth};

/// Within one run, no more looks than this are held against an agent in each `spin_after`.
const COUNTED_LOOKS_PER_SPIN_AFTER: i32 = 8;

/// Applies what a probe has measured. Returns the changes that counted, masked, for the log.
pub fn take_measured(
    agent: &mut Agent,
    changes: Vec<MeasuredChange>,
    out: &mut Outbox,
) -> Vec<MeasuredChange> {
    let now = out.now();
    let mut counted = Vec::new();

    for mut change in changes {
        if is_passed_over(agent, &change, now) {
            continue;
        }

        for path in &mut change.files {
            out.mask().text(path);
        }

        apply(agent, &change, now, out);
        counted.push(change);
    }

    counted
}

/// Applies the changes of a logged fact. The counts that follow it in the log are then no progress.
pub fn take_logged(agent: &mut Agent, changes: &[MeasuredChange], at: Time, out: &mut Outbox) {
    for name in [COMMITS, FILES_CHANGED] {
        agent.metrics_mut().infer(name);
    }
    agent.health_mut().record_repository_change(at);

    for change in changes {
        apply(agent, change, at, out);
    }
}

fn apply(agent: &mut Agent, change: &MeasuredChange, at: Time, out: &mut Outbox) {
    let health = agent.health_mut();

    match change.worth {
        Worth::New => {
            health.record_new_work(at);
            out.observe(agent.name(), Observation::Progress);
        }
        Worth::Nothing => health.record_barren_change(&change.files, at),
        Worth::TakesBack(changes) => {
            health.take_back_new_work(changes);
            health.record_barren_change(&change.files, at);
        }
    }
}

/// Whether an uncommitted change that brought nothing is not held against the agent.
///
/// A run is looked at every minute, and a log that grows beside a long build changes at each look.
/// So such a change counts once in a run, and again only after a good while.
fn is_passed_over(agent: &Agent, change: &MeasuredChange, now: Time) -> bool {
    if change.commit.is_some() || change.worth != Worth::Nothing {
        return false;
    }

    // Between runs, it is somebody else's.
    let Some(run) = agent.job().run() else {
        return true;
    };

    let history = agent.health().history();
    let last_barren = history.barren.as_ref().map(|barren| barren.last_at);
    let a_good_while = agent.spec().settings.spin_after / COUNTED_LOOKS_PER_SPIN_AFTER;

    let last_counted = last_barren.or(history.moved_at);
    last_counted.is_some_and(|at| at > run.started_at && now - at < a_good_while)
}

/// Counts a run that succeeded, and left its repository as it was.
///
/// An action is judged by its finding, and a conversation by the person in it.
pub fn check_for_empty_run(agent: &mut Agent, ran: &Ran, now: Time) {
    let is_unattended_run = ran.plan.finding().is_none() && !agent.spec().conversation;
    let probes = agent.probes();
    let has_looked = probes.counts_git() && !probes.parts_out().has(&ProbePart::Repository);
    let is_empty = has_looked && !agent.health().has_moved_since(ran.run.started_at);

    if is_unattended_run && is_empty && ran.result == RunResult::Succeeded {
        agent.health_mut().record_empty_run(now);
    }
}
