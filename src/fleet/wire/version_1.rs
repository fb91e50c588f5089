//! Converts to and from version 1, which sent two things as plain text.
//!
//! This is the only code in the fleet that reads a sentence. Version 1 can no longer change its words.

use crate::api::{Reply, Snapshot};
use crate::model::{AgentName, Problem, Remedy};

/// The commands that a remedy of version 1 gives with nothing but an agent's name.
const REMEDY_VERBS: [&str; 2] = ["tail", "stop"];
/// What stands between a refusal and its help.
const BEFORE_HELP: &str = "\nhelp: ";

/// Makes a snapshot from a host of version 1 what a current host would have sent.
pub fn upgrade_snapshot(host: &str, snapshot: &mut Snapshot) {
    for agent in &mut snapshot.agents {
        for cause in &mut agent.causes {
            if let Some(remedy) = remedy_with_command(&cause.remedy.to_string(), &agent.name) {
                cause.remedy = remedy;
            }
        }
    }

    snapshot.qualify_remedies(host);
}

/// Makes a reply from a host of version 1 what a current host would have sent.
pub fn upgrade_reply(host: &str, reply: &mut Reply) {
    if let Reply::Snapshot(snapshot) = reply {
        upgrade_snapshot(host, snapshot);
    }

    if let Reply::Refused(problem) = reply
        && let Some((what, help)) = problem.what.split_once(BEFORE_HELP)
    {
        *problem = Problem::new(what).with_help(help);
    }
}

/// Makes a reply one that a console of version 1 can read.
///
/// Remedies stay as they are: it adds the host only to a command that names a bare agent.
pub fn downgrade_reply(reply: &mut Reply) {
    if let Some(older) = reply.in_version_1() {
        *reply = older;
    }
}

/// Returns the remedy that has this text, if it gives a command for the agent.
fn remedy_with_command(text: &str, agent: &AgentName) -> Option<Remedy> {
    REMEDY_VERBS.into_iter().find_map(|verb| {
        let (lead, rest) = text.split_once(&format!("`dogwatch {verb} {agent}`"))?;

        Some(Remedy::with_command(lead, verb, agent, rest))
    })
}
