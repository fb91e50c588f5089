//! The arguments of the commands that show what is happening.

use chrono::NaiveDate;
use clap::Args;

use super::shared::FormatArgs;
use crate::cli::time::parse_date;
use crate::model::RunId;

#[derive(Args)]
pub struct StatusArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// Exit 1 if a verdict needs attention or a check fails
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// That day's
    #[arg(long, value_name = "YYYY-MM-DD", conflicts_with = "since", value_parser = parse_date)]
    pub date: Option<NaiveDate>,

    /// A time, a date, or how long ago
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
}

#[derive(Args)]
pub struct DiffArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// One run's, by its id
    #[arg(long, value_name = "ID", conflicts_with = "since")]
    pub run: Option<RunId>,

    /// A time, a date, or how long ago [default: the start of today]
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Only each file's count of lines
    #[arg(long)]
    pub stat: bool,
}

#[derive(Args)]
pub struct TailArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// How many lines
    #[arg(short = 'n', long, default_value_t = 100)]
    pub lines: usize,

    /// Keep printing what comes
    #[arg(short, long)]
    pub follow: bool,

    /// One run's, by its id
    #[arg(long, conflicts_with = "follow")]
    pub run: Option<RunId>,
}

#[derive(Args)]
pub struct EventsArgs {
    /// Only this agent's
    #[arg(long)]
    pub agent: Option<String>,

    /// A time, a date, or how long ago
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Keep printing what comes
    #[arg(short, long)]
    pub follow: bool,
}
