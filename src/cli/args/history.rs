//! The arguments of the commands that look back.

use std::path::PathBuf;

use clap::Args;

use super::shared::FormatArgs;
use crate::cli::values::{grouping_parser, protocol_parser};
use crate::model::Protocol;
use crate::usage::Grouping;

#[derive(Args)]
pub struct ReplayArgs {
    /// A git repository or a folder in one, a log, a folder of agent programs' own logs, or - for stdin
    #[arg(value_name = "REPO|FILE")]
    pub file: PathBuf,

    /// What the frames are written in
    #[arg(long, default_value = "native", value_parser = protocol_parser())]
    pub protocol: Protocol,

    /// A jq filter that turns each line of a log into any number of events
    #[arg(long, value_name = "FILTER", allow_hyphen_values = true)]
    pub jq: Option<String>,

    /// Begin at this time, and not at the first commit or event
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Stop at this time, and not at the last commit or event
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct UsageArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// A time, a date, or how long ago [default: all that the logs have]
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// One row for each of these [default: day; in JSON, all four together]
    #[arg(long, value_name = "GROUP", value_parser = grouping_parser())]
    pub by: Option<Grouping>,
}
