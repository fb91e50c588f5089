//! The command's side: starting a supervisor in the background, and stopping one.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::handshake::{Role, SUBCOMMAND, StartReport};
use super::log::start_log;
use crate::api::{Reply, Request, RuleRequest};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::Client;
use crate::model::Problem;
use crate::{os, present};

/// How long another supervisor may take to finish starting, or stopping.
const PATIENCE: Duration = Duration::from_secs(30);

const RETRY_EVERY: Duration = Duration::from_millis(10);

/// What came of starting a supervisor.
pub enum LaunchOutcome {
    Started(Child),
    /// Another supervisor holds the folder.
    FolderTaken,
}

/// Connects to the folder's supervisor, starting it if need be.
///
/// Of two that race to start, one wins, and both callers get that one.
pub fn connect_or_start(places: &Places, role: Role) -> CommandResult<Client> {
    let deadline = Instant::now() + PATIENCE;

    loop {
        if let Some(client) = connection::connect(places)? {
            start_log(&places.state)?;

            return Ok(client);
        }

        if Instant::now() > deadline {
            let state = places.state.display();

            return Err(CommandError::no(format!(
                "another supervisor holds {state}, and does not answer"
            )));
        }

        match start(places, role)? {
            LaunchOutcome::Started(_) => {}
            LaunchOutcome::FolderTaken => std::thread::sleep(RETRY_EVERY),
        }
    }
}

/// Connects for a command that starts no configured agent. A supervisor that it starts takes up the
/// config's rules, so it warns of any that is new.
pub fn connect_or_start_bare(places: &Places) -> CommandResult<Client> {
    let mut client = connect_or_start(places, Role::Bare)?;

    for rule in connection::about_rules(&mut client, RuleRequest::TakeNew)? {
        output::warn(present::rules::announcement(&rule));
    }

    Ok(client)
}

/// Starts a supervisor in the background, and waits until it says how that went.
pub fn start(places: &Places, role: Role) -> CommandResult<LaunchOutcome> {
    let mut child = spawn(places, role)?;
    let report = child.stdout.take().and_then(StartReport::read_from);

    let not_started = match report {
        Some(StartReport::Ready) => return Ok(LaunchOutcome::Started(child)),
        Some(StartReport::Taken) => Ok(LaunchOutcome::FolderTaken),
        Some(StartReport::BadUsage(problem)) => Err(CommandError::Usage(problem)),
        Some(StartReport::Failed(problem)) => Err(CommandError::No(problem)),
        None => Err(died_as_it_started(&places.state)),
    };

    child.wait()?;

    not_started
}

/// Shuts a supervisor down, and waits until it has gone, which is after its children have. Returns what
/// it said of the conversations that this ended, and warns of what it could not store.
pub fn stop(mut client: Client) -> Vec<String> {
    // One that cannot be told is going already.
    let _ = client.send(&Request::Down);

    let mut farewells = Vec::new();

    loop {
        match client.receive() {
            Ok(Reply::Notice(farewell)) => farewells.push(farewell),
            Ok(Reply::Refused(loss)) => output::warn(loss),
            Ok(_) => {}
            // A supervisor of another version may say things that cannot be read.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {}
            Err(_) => return farewells,
        }
    }
}

fn spawn(places: &Places, role: Role) -> CommandResult<Child> {
    let log = open_log_in_private_folder(&places.state)
        .map_err(|error| unusable_folder(&places.state, &error))?;

    let stdin = match role {
        Role::Throwaway => Stdio::piped(),
        Role::Up | Role::Bare => Stdio::null(),
    };

    let mut command = os::own_command()?;
    command
        .arg(SUBCOMMAND)
        .arg(role.as_argument())
        .arg(&places.state)
        .args(places.config.to_load())
        .current_dir("/")
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(log);

    Ok(command.spawn()?)
}

fn open_log_in_private_folder(state: &Path) -> io::Result<File> {
    os::private_dir(state)?;

    os::open_log(state)
}

fn unusable_folder(state: &Path, error: &io::Error) -> CommandError {
    let what = format!("cannot use the state folder {}: {error}", state.display());

    CommandError::No(Problem::new(what).with_help("choose another with --state-dir"))
}

fn died_as_it_started(state: &Path) -> CommandError {
    let help = format!("see {}", os::log_path(state).display());

    CommandError::No(Problem::new("the supervisor died as it started").with_help(help))
}
