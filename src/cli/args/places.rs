//! The flags that say where the config, the state folder and the fleet are.

use std::path::PathBuf;

use clap::Args;

/// The variable that stands for `--fleet`.
pub const FLEET_VARIABLE: &str = "DOGWATCH_FLEET";

/// What the fleet's flags are listed under.
pub const FLEET_HEADING: &str = "Fleet";

#[derive(Args)]
#[command(next_help_heading = "Places")]
pub struct PlaceArgs {
    /// The config [default: $XDG_CONFIG_HOME/dogwatch/dogwatch.toml]
    #[arg(long, global = true, value_name = "FILE")]
    #[arg(env = "DOGWATCH_CONFIG", hide_env_values = true)]
    pub config: Option<String>,

    /// The state folder [default: $XDG_STATE_HOME/dogwatch]
    #[arg(long, global = true, value_name = "DIR")]
    #[arg(env = "DOGWATCH_STATE_DIR", hide_env_values = true)]
    pub state_dir: Option<String>,

    /// Work on every host at this NATS server
    #[arg(long, global = true, value_name = "URL", help_heading = FLEET_HEADING)]
    #[arg(env = FLEET_VARIABLE, hide_env_values = true)]
    pub fleet: Option<String>,

    /// The fleet's token
    #[arg(long, global = true, value_name = "TOKEN", help_heading = FLEET_HEADING)]
    #[arg(env = "DOGWATCH_FLEET_TOKEN", hide_env_values = true)]
    pub fleet_token: Option<String>,

    /// A NATS creds file
    #[arg(long, global = true, value_name = "FILE", help_heading = FLEET_HEADING)]
    #[arg(env = "DOGWATCH_FLEET_CREDENTIALS", hide_env_values = true)]
    pub fleet_credentials: Option<PathBuf>,

    /// The CA of the server's certificate
    #[arg(long, global = true, value_name = "FILE", help_heading = FLEET_HEADING)]
    #[arg(env = "DOGWATCH_FLEET_TLS_CA", hide_env_values = true)]
    pub fleet_tls_ca: Option<PathBuf>,

    /// A client certificate
    #[arg(long, global = true, value_name = "FILE", help_heading = FLEET_HEADING)]
    #[arg(env = "DOGWATCH_FLEET_TLS_CERT", hide_env_values = true)]
    #[arg(requires = "fleet_tls_key")]
    pub fleet_tls_cert: Option<PathBuf>,

    /// That certificate's key
    #[arg(long, global = true, value_name = "FILE", help_heading = FLEET_HEADING)]
    #[arg(env = "DOGWATCH_FLEET_TLS_KEY", hide_env_values = true)]
    #[arg(requires = "fleet_tls_cert")]
    pub fleet_tls_key: Option<PathBuf>,
}
