//! `demo`: the real supervisor and console, in a folder that goes when the console does.

use std::path::Path;

use super::console;
use crate::cli::config_file::{ConfigFile, load_config};
use crate::cli::connection;
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::launch::{self, LaunchOutcome};
use crate::console::{DEMO_LABEL, Options};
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
    let client = connection::require(&places)?;

    let options = Options {
        label: Some(DEMO_LABEL),
        ..console::options(&places, &places.load_config()?)
    };
    let shown = console::open(&places, options);

    launch::stop(client);
    if let LaunchOutcome::Started(mut process) = supervisor {
        process.wait()?;
    }

    shown
}

/// Writes the demo's config, files and past, and returns where they are.
fn set_up(folder: &Path) -> CommandResult<Places> {
    let state = folder.canonicalize()?;
    let env = os::environment();
    let now = os::now();

    let calendar = load_config(None, &env)?.calendar;
    let config = demo::set_up(&state, &std::env::current_exe()?, &calendar, now)?;

    let places = Places {
        state,
        config: ConfigFile::Named(config),
        fleet: None,
        env,
    };
    demo::record_history(&places.state, places.load_config()?, now)?;

    Ok(places)
}
