//! The supervisor's side: becoming one, in the foreground or the background.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use tracing::{info, warn};

use super::handshake::{Role, StartReport};
use super::log::start_log;
use crate::cli::config_file::load_config;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::config::Config;
use crate::model::{Problem, WarningTopic};
use crate::supervisor::{self, StartOptions, Started};
use crate::{demo, fleet, os, present, prometheus};

/// Supervises the config's agents in this process, until it is shut down.
pub fn in_foreground(state: &Path, config: Config) -> CommandResult {
    let Some(mut started) = start(state, config, Role::Up)? else {
        let what = format!("a supervisor is running in {} already", state.display());

        return Err(CommandError::No(
            Problem::new(what).with_help("`dogwatch down` first"),
        ));
    };

    output::warn(format!("supervising from {}", state.display()));
    for rule in started.take_new_rules() {
        output::warn(present::rules::announcement(&rule));
    }

    serve(started)
}

/// Is the background supervisor. It tells whoever started it how that went, on stdout.
pub fn in_background(arguments: &[OsString]) -> CommandResult {
    let [role, state, rest @ ..] = arguments else {
        return Err(not_for_people());
    };
    let role = Role::from_argument(role).ok_or_else(not_for_people)?;
    let state = Path::new(state);
    let config_path = rest.first().map(Path::new);

    // One that a script has started may lead a group already, and then stays where it is.
    let _ = os::leave_session();
    os::close_inherited();

    let started = load_and_start(state, config_path, role);
    if let Err(error) = report_on(&started).write_to(io::stdout()) {
        warn!(%error, "cannot report to the command that started the supervisor");
    }

    let Some(started) = started? else {
        return Ok(());
    };
    serve(started)?;

    if role == Role::Throwaway {
        std::fs::remove_dir_all(state)?;
    }

    Ok(())
}

fn not_for_people() -> CommandError {
    CommandError::Usage(Problem::new("use `dogwatch up`"))
}

fn report_on(started: &CommandResult<Option<Started>>) -> StartReport {
    match started {
        Ok(Some(_)) => StartReport::Ready,
        Ok(None) => StartReport::Taken,
        Err(CommandError::Usage(problem)) => StartReport::BadUsage(problem.clone()),
        Err(error) => {
            let unexplained = || Problem::new("the supervisor could not start");

            StartReport::Failed(error.problem().cloned().unwrap_or_else(unexplained))
        }
    }
}

fn load_and_start(
    state: &Path,
    config_path: Option<&Path>,
    role: Role,
) -> CommandResult<Option<Started>> {
    let mut config = load_config(config_path, &os::environment())?;

    if role == Role::Throwaway {
        demo::keep_conversations_open(&mut config);
    }

    start(state, config, role)
}

/// Starts a supervisor with its fleet link and Prometheus output. It is `None` if the folder is taken.
fn start(state: &Path, config: Config, role: Role) -> CommandResult<Option<Started>> {
    // A folder that cannot be used is reported by the supervisor.
    if os::private_dir(state).is_ok() {
        start_log(state)?;
    }

    let fleet_settings = config.fleet.clone();
    let prometheus_address = config.prometheus;

    let mut warnings = BTreeMap::new();
    if fleet_settings.is_some() {
        warnings.insert(WarningTopic::FleetJoining, fleet::JOINING.to_owned());
    }

    let options = StartOptions {
        state: state.to_owned(),
        config,
        env: os::environment(),
        warnings,
        up: matches!(role, Role::Up | Role::Throwaway),
        tethered: role == Role::Throwaway,
    };
    let Some(started) = supervisor::start(options)? else {
        return Ok(None);
    };

    info!(
        version = env!("CARGO_PKG_VERSION"),
        state = %state.display(),
        "the supervisor has started"
    );

    if let Some(settings) = fleet_settings {
        fleet::join(settings, state.to_owned());
    }

    if let Some(address) = prometheus_address {
        prometheus::serve(address, state.to_owned());
    }

    Ok(Some(started))
}

/// Serves until the supervisor is shut down.
fn serve(started: Started) -> CommandResult {
    let served = started.serve();
    info!("the supervisor has stopped");

    served.map_err(CommandError::No)
}
