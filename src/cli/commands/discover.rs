//! `discover`: this user's other sessions, in the same console.

use crate::api::{AgentEntry, Reply, Request};
use crate::cli::args::DiscoverArgs;
use crate::cli::connection;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::cli::startup::launch;
use crate::cli::text_table::{Cell, TextTable};
use crate::console::DiscoverSwitch;
use crate::link::Client;
use crate::model::Problem;
use crate::probe::ProgramFolders;
use crate::protocol::SessionStore;

/// Has the sessions listed from now on, and says what is read and what was found.
pub fn discover(places: &Places, args: DiscoverArgs) -> CommandResult {
    let mut client = launch::connect_or_start_bare(places)?;

    if args.off {
        return output::line(switch(DiscoverSwitch::Off, &mut client, places)?);
    }

    output::line(switch(DiscoverSwitch::On, &mut client, places)?)?;
    output::line("")?;
    print_folders(places)?;

    let summary = connection::summary(&mut client)?;
    for warning in &summary.warnings {
        output::warn(warning);
    }

    output::line("")?;
    print_sessions(&summary.agents)
}

/// Switches it on or off, and returns the words for that.
pub fn switch(
    wanted: DiscoverSwitch,
    client: &mut Client,
    places: &Places,
) -> CommandResult<&'static str> {
    let variables = match wanted {
        DiscoverSwitch::On => Some(ProgramFolders::variables_in(&places.env)),
        DiscoverSwitch::Off => None,
    };

    client.send(&Request::Learn(places.env.clone()))?;
    let reply = connection::call(client, &Request::Discover(variables))?;
    let Reply::Discovering(is_on) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    match wanted {
        DiscoverSwitch::On => {
            Ok("Your other sessions are listed, until `dogwatch discover --off`.")
        }
        DiscoverSwitch::Off if is_on => Err(CommandError::No(
            Problem::new("discover stays on, since the config has `discover = true`")
                .with_help("take that out, then `dogwatch reload`"),
        )),
        DiscoverSwitch::Off => Ok("Your other sessions are no longer listed."),
    }
}

fn print_folders(places: &Places) -> CommandResult {
    let table = TextTable {
        headings: ["PROGRAM", "IT READS", "IN"],
        when_empty: "There is nothing to read, since HOME is not set.",
    };

    let folders = ProgramFolders::all(&ProgramFolders::variables_in(&places.env));
    table.print(folders.iter().map(|folders| {
        let (what, folder) = match folders.store {
            SessionStore::Claude => ("logs, list of processes", &folders.home),
            SessionStore::Codex => ("logs, locks, shared daemon", &folders.home),
            SessionStore::Gemini | SessionStore::Pi => ("logs", &folders.logs),
        };

        [
            Cell::plain(folders.store),
            Cell::plain(what),
            Cell::plain(folder.display()),
        ]
    }))
}

fn print_sessions(agents: &[AgentEntry]) -> CommandResult {
    let table = TextTable {
        headings: ["AGENT", "VERDICT", "TASK"],
        when_empty: "None is going on now. `dogwatch usage` shows what past ones have cost.",
    };

    let found = agents.iter().filter(|agent| agent.discovered);
    table.print(found.map(|agent| {
        [
            Cell::plain(&agent.name),
            Cell::new(agent.verdict, Ink::of_verdict(agent.verdict)),
            Cell::optional(agent.identity.task.as_deref()),
        ]
    }))
}
