//! The arguments of the commands that set dogwatch up.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct InitArgs {
    /// Draft a config that watches the system in this folder, by its task file and log
    #[arg(long, value_name = "FOLDER")]
    pub from: Option<PathBuf>,

    /// Print it, and write nothing
    #[arg(long)]
    pub print: bool,
}

#[derive(Args)]
pub struct NotifyArgs {
    /// Send it as the config says, with no supervisor; exit 1 if it fails
    #[arg(long, required = true)]
    pub test: bool,

    /// Send it to the report's url instead
    #[arg(long)]
    pub report: bool,
}
