//! What the commands that bring in an agent without a config share.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::console;
use crate::api::{AgentEntry, RunEntry};
use crate::cli::args::STDIN;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::launch;
use crate::cli::{connection, output};
use crate::console::Options;
use crate::link::Client;
use crate::model::{AgentName, EndedBy, SimilarNames, likeness};
use crate::text::plain;

/// What a command does once its agent has started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    OpenConsole,
    /// It prints the agent's name, and returns.
    Detach,
}

/// Connects to the supervisor, starting it if need be. Nothing is started for a console that cannot
/// open.
pub fn connect(places: &Places, afterwards: Afterwards) -> CommandResult<Client> {
    if afterwards == Afterwards::Detach {
        return launch::connect_or_start_bare(places);
    }

    console::require_terminal("add --detach; `dogwatch status` shows the same as text")?;

    // The console shows any rule that is new.
    launch::connect_or_start(places, Role::Bare)
}

/// Shows the operator the agent that has started, or says why its program could not be run.
pub fn show(
    places: &Places,
    mut client: Client,
    agent: &AgentName,
    afterwards: Afterwards,
) -> CommandResult {
    let summary = connection::summary(&mut client)?;
    drop(client);

    check_spawned(&summary.runs, agent)?;
    warn_of_similar_names(&summary.agents, agent);

    match afterwards {
        Afterwards::Detach => print_name(agent),
        Afterwards::OpenConsole => {
            let options = Options {
                agent: Some(agent.to_string()),
                ..console::options(places, &places.config_or_default())
            };

            console::open(places, options)
        }
    }
}

/// Prints the bare name for a script, and tells a person what to do next.
fn print_name(agent: &AgentName) -> CommandResult {
    output::line(&plain(agent))?;

    if io::stderr().is_terminal() {
        output::warn(
            "see how it is going with `dogwatch status`, or open the console with `dogwatch`",
        );
    }

    Ok(())
}

fn warn_of_similar_names(agents: &[AgentEntry], new: &AgentName) {
    let wanted = likeness(new);
    let names = agents.iter().map(|agent| &agent.name);
    let similar: SimilarNames = names.filter(|name| likeness(name) == wanted).collect();

    for warning in similar.warnings(|_| true) {
        output::warn(warning);
    }
}

pub fn check_spawned(runs: &[RunEntry], agent: &AgentName) -> CommandResult {
    if let Some(latest) = runs.iter().rfind(|run| run.agent == *agent)
        && latest.ended_by == Some(EndedBy::SpawnError)
    {
        let why = latest.summary.as_deref().unwrap_or_default();

        return Err(CommandError::no(format!("{agent} {why}")));
    }

    Ok(())
}

/// Returns the name of an agent that is known only by its log: the file's stem, or `log`.
pub fn name_after_file(path: &Path) -> String {
    match path.file_stem() {
        Some(stem) if stem != STDIN => stem.to_string_lossy().into_owned(),
        _ => "log".to_owned(),
    }
}
