//! The arguments that commands of several kinds share.

use clap::Args;

/// The argument that names stdin in place of a file or a line.
pub const STDIN: &str = "-";

#[derive(Args)]
pub struct FormatArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct AgentArgs {
    /// As `dogwatch status` lists it
    pub agent: String,
}
