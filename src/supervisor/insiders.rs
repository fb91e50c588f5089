//! Tells an agent's process from the operator's, for what only the operator may do.

use std::path::Path;

use super::children::Children;
use super::wrappers::Wrappers;
use crate::engine::Engine;
use crate::{link, os};

/// Whatever knows of agents' processes.
pub struct Insiders<'a> {
    pub children: &'a Children,
    pub wrappers: &'a Wrappers,
    pub engine: &'a Engine,
    pub state: &'a Path,
}

impl Insiders<'_> {
    /// Whether a process was started by us, by `exec`, or by a discovered or hooked session.
    ///
    /// A notifier counts too, since an agent can write the config that names it. So does a process
    /// that has gone, since it can no longer be traced.
    pub fn include(&self, pid: i32) -> bool {
        let agents = self.engine.roster().all();
        let discovered = agents.filter_map(|agent| agent.attendance()?.liveness().pid());
        let mut sessions = discovered.chain(link::hooked_processes(self.state));

        self.children.has_started(pid)
            || self.wrappers.is_inside_run(pid)
            // Such a command outlives the supervisor that knew of it.
            || os::is_under_own_command(pid, "exec")
            || sessions.any(|session| os::descends_from(pid, session))
            || !os::is_alive(pid.unsigned_abs())
    }
}
