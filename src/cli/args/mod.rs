//! The command line. Help, completions and the man page all come from here.
//!
//! The doc comment of a command or an argument is its help, so changing one changes what is printed.
//! A struct of arguments has none, since that would replace the summary of its command.

mod command;
mod examples;
mod history;
mod pauses;
mod places;
mod reading;
mod rules;
mod scripts;
mod setup;
mod shared;
mod starting;
mod steering;

use clap::{Args, Parser};

pub use self::command::CliCommand;
pub use self::history::{ReplayArgs, UsageArgs};
pub use self::pauses::{AnswerArgs, PausesArgs, ResumeArgs};
pub use self::places::{FLEET_HEADING, FLEET_VARIABLE, PlaceArgs};
pub use self::reading::{DiffArgs, EventsArgs, ReportArgs, StatusArgs, TailArgs};
pub use self::rules::{AddRuleArgs, RuleSubjectArgs, RulesArgs, RulesCommand};
pub use self::scripts::{AskArgs, EmitArgs, HookArgs};
pub use self::setup::{InitArgs, NotifyArgs};
pub use self::shared::{AgentArgs, FormatArgs, STDIN};
pub use self::starting::{DiscoverArgs, ExecArgs, RunArgs, UpArgs, WatchArgs};
pub use self::steering::{AttachArgs, FindingArgs, RetryArgs, SayArgs, StartArgs};

const EXAMPLES: &str = "\
Examples:
  dogwatch demo                        look around, with nothing to set up
  dogwatch run claude \"fix the tests\"  supervise one agent
  dogwatch                             start your agents, and open the console
  dogwatch status --check              for cron and monitors

Exit codes: 0 yes; 1 no (refused, cancelled, problem found);
            2 bad usage or config; 3 no supervisor.";

/// A terminal operator console for AI agents that run unattended
#[derive(Parser)]
#[command(name = "dogwatch", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,

    #[command(flatten)]
    pub console: ConsoleArgs,

    #[command(flatten)]
    pub places: PlaceArgs,
}

#[derive(Args)]
pub struct ConsoleArgs {
    /// Open the console on this agent
    #[arg(long)]
    pub agent: Option<String>,

    /// Start nothing and answer nothing
    #[arg(long)]
    pub read_only: bool,
}
