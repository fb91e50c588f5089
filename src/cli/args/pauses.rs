//! The arguments of the commands that list and answer pauses.

use clap::Args;
use serde_json::Value;

use super::shared::FormatArgs;
use crate::cli::values::parse_json;

#[derive(Args)]
pub struct PausesArgs {
    #[command(flatten)]
    pub format: FormatArgs,

    /// Closed ones too
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct AnswerArgs {
    /// As `dogwatch pauses` lists it
    pub id: String,

    /// Sent to the agent with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,
}

#[derive(Args)]
pub struct ResumeArgs {
    #[command(flatten)]
    pub answer: AnswerArgs,

    /// One of the pause's options; repeat it where the pause takes several
    #[arg(long, allow_hyphen_values = true)]
    pub option: Vec<String>,

    /// The pause's input, edited
    #[arg(long, value_name = "JSON", value_parser = parse_json)]
    pub input: Option<Value>,
}
