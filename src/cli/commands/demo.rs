//! `demo`: the real supervisor and console, in a folder that goes when the console does.

use std::path::Path;

use super::console;
use crate::api::{Emission, Request};
use crate::cli::config_file::ConfigFile;
use crate::cli::connection;
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::launch::{self, LaunchOutcome};
use crate::console::Options;
use crate::link::Client;
use crate::{demo, os};

/// Opens the console on a throw-away set of agents, and ends them when it closes.
pub fn demo() -> CommandResult {
    console::require_terminal("run it in one")?;
    os::block_terminal_signals()?;

    let folder = tempfile::Builder::new()
        .prefix("dogwatch-demo-")
        .tempdir()?;
    let places = set_up(folder.path())?;

    let supervisor = launch::start(&places, Role::Throwaway)?;
    let mut client = connection::require(&places)?;
    emit_history(&mut client)?;
    console::start_agents(&places, &mut client)?;

    let options = Options {
        label: Some("demo"),
        ..console::options(&places, &places.load_config()?)
    };
    let shown = console::open(&places, options);

    launch::stop(client);
    if let LaunchOutcome::Started(mut process) = supervisor {
        process.wait()?;
    }

    shown
}

/// Writes the demo's config and files, and returns where they are.
fn set_up(folder: &Path) -> CommandResult<Places> {
    let state = folder.canonicalize()?;
    let config = demo::set_up(&state, &std::env::current_exe()?)?;

    Ok(Places {
        state,
        config: ConfigFile::Named(config),
        fleet: None,
        env: os::environment(),
    })
}

/// Gives the agents a past, so that the charts have something to show.
fn emit_history(client: &mut Client) -> CommandResult {
    let history = Emission {
        id: os::nonce(),
        agent: "demo".into(),
        lines: demo::history(os::now()),
        skipped: Vec::new(),
    };
    connection::call(client, &Request::Emit(history))?;

    Ok(())
}
