//! The arguments of the commands that scripts and hooks call.

use clap::Args;

use super::shared::FormatArgs;
use crate::cli::time::parse_span;
use crate::cli::values::parse_name;
use crate::model::Span;

#[derive(Args)]
pub struct AskArgs {
    /// The question
    pub message: String,

    /// Who is asking
    #[arg(long, env = "DOGWATCH_AGENT", default_value = "ask", value_parser = parse_name)]
    pub agent: String,

    /// Shown under the message, such as a command or a diff
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub detail: Option<String>,

    /// A choice to offer
    #[arg(long)]
    pub option: Vec<String>,

    /// Cancel it after this long, such as 30m
    #[arg(long, value_parser = parse_span)]
    pub timeout: Option<Span>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Args)]
pub struct EmitArgs {
    /// Whose events they are, unless they say
    #[arg(long, env = "DOGWATCH_AGENT", default_value = "emit", value_parser = parse_name)]
    pub agent: String,

    /// The event [default: each line of stdin]
    pub json: Option<String>,
}

#[derive(Args)]
pub struct HookArgs {
    /// The program that calls the hook
    #[arg(value_parser = ["claude"])]
    pub program: String,

    /// Print what to add to Claude Code's settings
    #[arg(long)]
    pub print_settings: bool,

    /// The session's name in the console [default: claude-FOLDER, numbered if that is taken]
    #[arg(long, env = "DOGWATCH_AGENT", value_parser = parse_name)]
    pub agent: Option<String>,
}
