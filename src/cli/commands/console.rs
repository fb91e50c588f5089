//! `dogwatch` with no command, and opening the console for the commands that end in it.

use std::io::{self, IsTerminal};

use super::console_link::ConsoleLink;
use super::operate::operator;
use crate::api::{Request, UpRequest};
use crate::cli::args::ConsoleArgs;
use crate::cli::connection;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::startup::handshake::Role;
use crate::cli::startup::launch;
use crate::config::Config;
use crate::console::{self, Keys, Options, Theme};
use crate::link::Client;
use crate::os;

/// Starts the configured agents, unless it only reads or shows a fleet, and opens the console.
pub fn console(places: &Places, args: ConsoleArgs) -> CommandResult {
    let config = places.load_config()?;
    require_terminal(
        "`dogwatch up` starts the agents without one; `dogwatch status` shows the same as text",
    )?;

    if !args.read_only && places.fleet.is_none() {
        let mut client = launch::connect_or_start(places, Role::Up)?;
        start_agents(places, &mut client)?;
    }

    let options = Options {
        agent: args.agent,
        read_only: args.read_only,
        ..options(places, &config)
    };

    open(places, options)
}

/// Starts the configured agents, unless they have been started already.
fn start_agents(places: &Places, client: &mut Client) -> CommandResult {
    let request = Request::Up(UpRequest {
        config: places.config.to_load(),
        env: places.env.clone(),
        refresh: false,
    });
    connection::perform(client, &request)?;

    Ok(())
}

/// Fails unless stdout is a terminal. `otherwise` says how to do without one.
pub fn require_terminal(otherwise: &str) -> CommandResult {
    if io::stdout().is_terminal() {
        return Ok(());
    }

    Err(CommandError::usage(
        "the console needs a terminal, and there is none",
        otherwise,
    ))
}

/// Returns the options of a console that may answer, and opens on no agent in particular.
pub fn options(places: &Places, config: &Config) -> Options {
    let label = if places.fleet.is_some() {
        Some("fleet")
    } else {
        None
    };

    Options {
        agent: None,
        read_only: false,
        mouse: config.console.mouse,
        bell: config.console.bell,
        theme: Theme::of(&places.env, config.console.ascii),
        keys: Keys::remapped(&config.keys).unwrap_or_default(),
        folder: std::env::current_dir()
            .unwrap_or_default()
            .display()
            .to_string(),
        operator: operator(places, "console"),
        label,
        new_rules: Vec::new(),
    }
}

/// Runs the console until the operator leaves.
pub fn open(places: &Places, mut options: Options) -> CommandResult {
    // Before the fleet's thread starts, which would otherwise take the console's signals.
    os::block_terminal_signals()?;

    let mut link = ConsoleLink::open(places)?;

    if !options.read_only && places.fleet.is_none() {
        options.new_rules = link.take_new_rules()?;
    }

    console::run(options, move |channels| link.serve(channels))?;

    Ok(())
}
