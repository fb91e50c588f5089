//! Where the config, the state folder and the fleet are.

use std::path::PathBuf;

use etcetera::{BaseStrategy, choose_base_strategy};

use super::args::{FLEET_VARIABLE, PlaceArgs};
use super::config_file::{ConfigFile, load_config};
use super::error::{CommandError, CommandResult};
use crate::config::{Config, ConfigError, FleetServer, TlsIdentity};
use crate::model::Environment;
use crate::os;

/// Our folder inside each of the user's base folders.
const OUR_FOLDER: &str = "dogwatch";

/// What a command works on.
#[derive(Clone)]
pub struct Places {
    /// The state folder, as an absolute path.
    pub state: PathBuf,
    pub config: ConfigFile,
    /// With a fleet, the command talks to that and not to the state folder's supervisor.
    pub fleet: Option<FleetServer>,
    pub env: Environment,
}

/// How far a command can reach.
#[derive(Clone, Copy)]
pub enum Reach {
    ThisHost,
    Fleet,
}

impl Places {
    /// Finds the places from the arguments, or failing those from the home folder.
    pub fn find(args: PlaceArgs, reach: Reach) -> CommandResult<Self> {
        let env = os::environment();
        let state = find_state_folder(&args)?;
        let fleet = find_fleet(&args, reach, &env)?;

        let config = if let Some(path) = given(args.config.as_deref()) {
            ConfigFile::named(path.as_ref())?
        } else if let Ok(base) = choose_base_strategy() {
            ConfigFile::usual(&base.config_dir().join(OUR_FOLDER))?
        } else {
            ConfigFile::usual(&state)?
        };

        Ok(Self {
            state: std::path::absolute(state)?,
            config,
            fleet,
            env,
        })
    }

    pub fn load_config(&self) -> Result<Config, ConfigError> {
        load_config(self.config.to_load().as_deref(), &self.env)
    }

    /// Returns the config, or the empty one if it is bad, for a command that can do without.
    pub fn config_or_default(&self) -> Config {
        self.load_config()
            .or_else(|_| load_config(None, &self.env))
            .unwrap_or_default()
    }
}

fn find_state_folder(args: &PlaceArgs) -> CommandResult<PathBuf> {
    if let Some(folder) = given(args.state_dir.as_deref()) {
        return Ok(folder.into());
    }

    if let Ok(base) = choose_base_strategy()
        && let Some(folder) = base.state_dir()
    {
        return Ok(folder.join(OUR_FOLDER));
    }

    Err(CommandError::usage(
        "there is no home folder",
        "set HOME, or give --state-dir",
    ))
}

fn find_fleet(
    args: &PlaceArgs,
    reach: Reach,
    env: &Environment,
) -> CommandResult<Option<FleetServer>> {
    let Some(url) = given(args.fleet.as_deref()) else {
        return Ok(None);
    };

    // A fleet that is set for the whole shell must not get in the way of this host's commands.
    let is_from_shell = env.get(FLEET_VARIABLE).is_some_and(|value| value == url);

    match reach {
        Reach::Fleet => Ok(Some(fleet_server(url, args))),
        Reach::ThisHost if is_from_shell => Ok(None),
        Reach::ThisHost => Err(CommandError::usage(
            "this command works on one host only",
            "run it there, without --fleet",
        )),
    }
}

fn fleet_server(url: &str, args: &PlaceArgs) -> FleetServer {
    // The parser lets neither be given without the other.
    let tls_identity = match (args.fleet_tls_cert.clone(), args.fleet_tls_key.clone()) {
        (Some(certificate), Some(key)) => Some(TlsIdentity { certificate, key }),
        _ => None,
    };

    FleetServer {
        url: url.to_owned(),
        token: given(args.fleet_token.as_deref()).map(str::to_owned),
        credentials: args.fleet_credentials.clone(),
        tls_ca: args.fleet_tls_ca.clone(),
        tls_identity,
    }
}

/// Returns a setting unless it is empty, as a variable that is set to nothing is.
fn given(setting: Option<&str>) -> Option<&str> {
    setting.filter(|text| !text.is_empty())
}
