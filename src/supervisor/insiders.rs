//! Tells an agent's process from the operator's, for what only the operator may do.

use std::path::Path;

use super::children::Children;
use super::wrappers::Wrappers;
use crate::engine::Engine;
use crate::{link, os};

/// The commands that are the parent of an agent's program, and outlive the supervisor that knew of it.
const PARENTS_OF_AGENTS: [&str; 2] = ["exec", "attach"];

/// Whatever knows of agents' processes.
pub struct Insiders<'a> {
    pub children: &'a Children,
    pub wrappers: &'a Wrappers,
    pub engine: &'a Engine,
    pub state: &'a Path,
}

impl Insiders<'_> {
    /// Whether a process was started by us, by `exec` or `attach`, or by a discovered or hooked session.
    ///
    /// A notifier counts too, since an agent can write the config that names it. So does a process
    /// that has gone, since it can no longer be traced.
    pub fn include(&self, pid: i32) -> bool {
        let agents = self.engine.roster().all();
        let discovered = agents.filter_map(|agent| agent.attendance()?.liveness().pid());
        let mut sessions = discovered.chain(link::hooked_processes(self.state));

        let trace = self.children.trace(pid);

        self.children.has_started(&trace)
            || self.wrappers.is_inside_run(&trace)
            || os::own_commands_among(trace.ancestors())
                .iter()
                .any(|it| is_parent_of_agent(it))
            || sessions.any(|session| trace.descends_from(session))
            || !os::is_alive(pid.unsigned_abs())
    }
}

/// Whether a process is inside a run of ours, or one of `exec`'s.
pub fn is_inside_any_run(pid: i32, children: &Children, wrappers: &Wrappers) -> bool {
    let trace = children.trace(pid);

    children.is_inside_run(&trace) || wrappers.is_inside_run(&trace)
}

/// Whether a command line of ours is one of those commands. Each flag before a command takes a value.
fn is_parent_of_agent(arguments: &[String]) -> bool {
    let mut words = arguments.iter().skip(1);

    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            return PARENTS_OF_AGENTS.contains(&word.as_str());
        }

        if !word.contains('=') {
            words.next();
        }
    }

    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_command_itself_makes_a_parent_of_an_agent() {
        for (line, wanted) in [
            ("dogwatch exec -- sh", true),
            ("dogwatch --config a --state-dir=b attach coder", true),
            ("dogwatch --state-dir exec up", false),
            ("dogwatch run codex-exec go -- codex exec", false),
            ("dogwatch", false),
        ] {
            let arguments: Vec<String> = line.split(' ').map(String::from).collect();

            assert_eq!(is_parent_of_agent(&arguments), wanted, "{line}");
        }
    }
}
