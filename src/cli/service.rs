//! `up`, `down` and `reload`, and the background process behind them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::source::{self, Source};
use super::{Failure, Outcome, Places, output};
use crate::api::Reply;
use crate::api::Request;
use crate::config::Config;
use crate::link::Client;
use crate::model::WarningTopic;
use crate::os::LogError;
use crate::supervisor::{self, Options, Started};
use crate::{fleet, os, prometheus};

pub const SUBCOMMAND: &str = "__supervisor";
const READY: &str = "ready";
const TAKEN: &str = "taken";
/// How long another supervisor may take to finish starting, or stopping.
const PATIENCE: Duration = Duration::from_secs(30);
const FLEET_PATIENCE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It starts the configured agents.
    Up,
    Bare,
    /// It ends when its stdin closes, and removes its state folder.
    Throwaway,
}

pub fn up(places: &Places, foreground: bool) -> Outcome {
    let config = places.load_config()?;
    if foreground {
        let taken = || {
            Failure::No(format!(
                "a supervisor is running in {} already\nhelp: `dogwatch down` first",
                places.state.display()
            ))
        };
        let started = start(places, config, Role::Up)?.ok_or_else(taken)?;
        output::warn(&format!("supervising from {}", places.state.display()));
        serve(started);
        return Ok(());
    }
    let mut client = ensure(places, Role::Up)?;
    let agents = source::done(
        &mut client,
        &Request::Up {
            config: places.config_path(),
            env: places.env.clone(),
            refresh: true,
        },
    )?;
    output::line(&format!("supervisor {} is up, with {agents}", client.pid()))?;
    let deadline = Instant::now() + FLEET_PATIENCE;
    let is_joining = Request::HasWarning(WarningTopic::FleetJoining);
    while Instant::now() <= deadline
        && matches!(client.call(&is_joining), Ok(Reply::HasWarning(true)))
    {
        std::thread::sleep(POLL);
    }
    let snapshot = Source::Live(client).snapshot(Request::Summary)?;
    let blocked = snapshot
        .agents
        .iter()
        .filter(|agent| agent.verdict == crate::model::Verdict::Blocked);
    let blocked = blocked.filter_map(|agent| {
        Some(format!(
            "{} is blocked: {}",
            agent.name,
            agent.causes.first()?.sentence()
        ))
    });
    for warning in blocked.chain(snapshot.warnings.iter().cloned()) {
        output::warn(&warning);
    }
    Ok(())
}

pub fn down(places: &Places) -> Outcome {
    let client = source::connect_any(places)?;
    let was_running = client.map(stop).is_some();
    // After a crash, the keeper may still be seeing the last children off.
    if !was_running && let Ok(lock) = File::open(places.state.join("keeper.lock")) {
        drop(lock.lock_shared());
    }
    if was_running {
        output::line("the supervisor and its agents have stopped")
    } else {
        Err(source::no_supervisor(places))
    }
}

/// The connection closes when the supervisor has gone, which is after its children have.
pub fn stop(mut client: Client) {
    let _ = client.send(&Request::Down);
    while client
        .receive()
        .map_or_else(|error| error.kind() == io::ErrorKind::InvalidData, |_| true)
    {}
}

pub fn reload(places: &Places) -> Outcome {
    let agents = source::done(
        &mut source::supervisor(places)?,
        &Request::Reload(places.config_path()),
    );
    let kept = |failure: Failure| {
        if let Failure::Usage(why) = failure {
            Failure::Usage(why + "\nThe last good config stays in force.")
        } else {
            failure
        }
    };
    output::line(&format!("reloaded: {}", agents.map_err(kept)?))
}

/// The folder's supervisor, started if need be. Of two that race to start, one wins and both callers get it.
pub fn ensure(places: &Places, role: Role) -> Outcome<Client> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(client) = source::connect(places)? {
            start_log(places)?;
            return Ok(client);
        }
        if Instant::now() > deadline {
            return Err(Failure::No(format!(
                "another supervisor holds {}, and does not answer",
                places.state.display()
            )));
        }
        if spawn(places, role)?.is_none() {
            std::thread::sleep(POLL);
        }
    }
}

/// None if the folder is taken.
pub fn spawn(places: &Places, role: Role) -> Outcome<Option<Child>> {
    let unusable = |error: io::Error| {
        Failure::No(format!(
            "cannot use the state folder {}: {error}\nhelp: choose another with --state-dir",
            places.state.display()
        ))
    };
    os::private_dir(&places.state).map_err(unusable)?;
    let log = os::open_log(&places.state).map_err(unusable)?;
    let mut command = os::own_command()?;
    command
        .arg(SUBCOMMAND)
        .arg((role as u8).to_string())
        .arg(&places.state)
        .args(places.config_path())
        .current_dir("/");
    command
        .stdin(if role == Role::Throwaway {
            Stdio::piped()
        } else {
            Stdio::null()
        })
        .stdout(Stdio::piped())
        .stderr(log);
    let mut child = os::detach(&mut command).spawn()?;
    let mut lines = child
        .stdout
        .take()
        .into_iter()
        .flat_map(|stdout| BufReader::new(stdout).lines().map_while(Result::ok));
    let first = lines.next().unwrap_or_else(|| {
        format!(
            "the supervisor died as it started\nhelp: see {}",
            os::log_path(&places.state).display()
        )
    });
    if first == READY {
        return Ok(Some(child));
    }
    let message = std::iter::once(first)
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n");
    match child.wait()?.code() {
        _ if message == TAKEN => Ok(None),
        Some(2) => Err(Failure::Usage(message)),
        _ => Err(Failure::No(message)),
    }
}

/// The supervisor's own process. It tells whoever started it how that went, on stdout.
pub fn background(args: &[&str]) -> Outcome {
    let [role, state, config @ ..] = args else {
        return Err(Failure::Usage("use `dogwatch up`".into()));
    };
    let role = [Role::Up, Role::Throwaway]
        .into_iter()
        .find(|known| (*known as u8).to_string() == *role)
        .unwrap_or(Role::Bare);
    os::close_inherited();
    let config = config.first().map(Path::new);
    let places = Places {
        state: state.into(),
        config: Default::default(),
        is_config_named: false,
        fleet: None,
        env: os::environment(),
    };
    let started = places
        .load(config)
        .map_err(Failure::from)
        .and_then(|config| start(&places, config, role));
    let word = match &started {
        Ok(Some(_)) => READY,
        Err(Failure::No(why) | Failure::Usage(why)) => why,
        _ => TAKEN,
    };
    let _ = writeln!(io::stdout(), "{word}");
    if let Some(started) = started? {
        serve(started);
    }
    if role == Role::Throwaway {
        std::fs::remove_dir_all(&places.state)?;
    }
    Ok(())
}

/// Starts this process's log. Only a command that may start a supervisor does, so that reading changes nothing.
fn start_log(places: &Places) -> Outcome {
    match os::start_log(&places.state) {
        Ok(()) => Ok(()),
        Err(error @ LogError::UnknownLevel(_)) => Err(Failure::Usage(error.to_string())),
        Err(error @ LogError::CannotOpen { .. }) => {
            output::warn(&error.to_string());
            Ok(())
        }
    }
}

/// Serves until the supervisor is shut down.
fn serve(started: Started) {
    started.serve();

    tracing::info!("the supervisor has stopped");
}

fn start(places: &Places, config: Config, role: Role) -> Outcome<Option<Started>> {
    // A folder that cannot be used is reported by the supervisor.
    if os::private_dir(&places.state).is_ok() {
        start_log(places)?;
    }

    let (fleet, listen) = (config.fleet.clone(), config.prometheus);
    let warnings = FromIterator::from_iter(
        fleet
            .is_some()
            .then(|| (WarningTopic::FleetJoining, fleet::JOINING.to_owned())),
    );
    let (state, env) = (places.state.clone(), places.env.clone());
    let started = supervisor::start(Options {
        state,
        config,
        env,
        warnings,
        up: role == Role::Up,
        tethered: role == Role::Throwaway,
    })?;
    if started.is_some() {
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            state = %places.state.display(),
            "the supervisor has started"
        );

        if let Some(fleet) = fleet {
            fleet::join(fleet, places.state.clone());
        }
        if let Some(address) = listen {
            prometheus::serve(address, places.state.clone());
        }
    }
    Ok(started)
}
