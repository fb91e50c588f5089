//! Where the config, the state folder and the fleet are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::args::PlaceArgs;
use super::{Failure, Outcome};
use crate::config::{self, Config, ConfigError, Context, FleetServer};
use crate::console::Keys;
use crate::model::Environment;
use crate::os;

#[derive(Clone)]
pub struct Places {
    pub state: PathBuf,
    /// Where the config is, or would be.
    pub config: PathBuf,
    pub is_config_named: bool,
    pub fleet: Option<FleetServer>,
    pub env: Environment,
}

impl Places {
    pub fn of(args: PlaceArgs, reaches_fleet: bool) -> Outcome<Self> {
        let env = os::environment();
        let given = |value: Option<String>| value.filter(|value| !value.is_empty());
        let base = etcetera::choose_base_strategy().ok();
        let homeless = || {
            Failure::Usage("there is no home folder\nhelp: set HOME, or give --state-dir".into())
        };
        let state = given(args.state_dir)
            .map(PathBuf::from)
            .or_else(|| Some(base.as_ref()?.state_dir()?.join("dogwatch")))
            .ok_or_else(homeless)?;
        let named = given(args.config).map(PathBuf::from);
        let default = || {
            base.as_ref()
                .map_or(state.clone(), |base| base.config_dir().join("dogwatch"))
                .join("dogwatch.toml")
        };
        let url = given(args.fleet);
        if !reaches_fleet && url.is_some() && url.as_ref() != env.get("DOGWATCH_FLEET") {
            return Err(Failure::Usage(
                "this command works on one host only\nhelp: run it there, without --fleet".into(),
            ));
        }
        let fleet = url.filter(|_| reaches_fleet).map(|url| FleetServer {
            url,
            token: given(args.fleet_token),
            credentials: args.fleet_credentials,
            tls_ca: args.fleet_tls_ca,
            tls_identity: args
                .fleet_tls_cert
                .zip(args.fleet_tls_key)
                .map(|(certificate, key)| config::TlsIdentity { certificate, key }),
        });
        let (is_config_named, config) = (
            named.is_some(),
            in_real_folder(&named.unwrap_or_else(default))?,
        );
        Ok(Self {
            state: std::path::absolute(state)?,
            config,
            is_config_named,
            fleet,
            env,
        })
    }

    /// The config to run. The default one need not exist.
    pub fn config_path(&self) -> Option<PathBuf> {
        (self.is_config_named || self.config.exists()).then(|| self.config.clone())
    }

    pub fn load_config(&self) -> Result<Config, ConfigError> {
        self.load(self.config_path().as_deref())
    }

    pub fn load(&self, path: Option<&Path>) -> Result<Config, ConfigError> {
        let config = config::load(path, &Context::of(self.env.clone()))?;
        Keys::remapped(&config.keys).map_err(|mistake| {
            config::mistake_in(&config, "keys", &mistake.setting, mistake.problem)
        })?;
        Ok(config)
    }

    /// For a command that has a use for the config, and can do without.
    pub fn config_or_default(&self) -> Config {
        self.load_config()
            .or_else(|_| self.load(None))
            .unwrap_or_default()
    }
}

/// One spelling for each file, without following a link at the end: its paths are relative to where it is seen.
fn in_real_folder(path: &Path) -> Outcome<PathBuf> {
    let path = std::path::absolute(path)?;
    let real = path
        .parent()
        .and_then(|folder| folder.canonicalize().ok())
        .zip(path.file_name())
        .map(|(folder, name)| folder.join(name));
    Ok(real.unwrap_or(path))
}
