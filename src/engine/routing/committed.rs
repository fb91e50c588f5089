//! A commit of a replayed history.

use super::progress;
use crate::engine::agent::Agent;
use crate::engine::outbox::Outbox;
use crate::engine::uptime::Uptime;
use crate::model::{GitChange, RepositoryLook};

/// Takes a commit as what a look has found, and also as the only sign that the agent was at work.
pub fn hear(agent: &mut Agent, change: GitChange, uptime: &Uptime, out: &mut Outbox) {
    // A live agent is probed before it first runs, which begins its metrics.
    if !agent.probes().counts_git() {
        looked(agent, GitChange::default(), out);
    }

    // A commit that could not be measured may have been new work, and so is not held against it.
    if !change.changes.is_empty() {
        agent.record_effort(out.now(), uptime);
    }

    looked(agent, change, out);
}

fn looked(agent: &mut Agent, change: GitChange, out: &mut Outbox) {
    let look = RepositoryLook {
        git: Some(change),
        ..RepositoryLook::default()
    };

    progress::looked(agent, look, out);
}
