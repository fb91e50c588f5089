//! The arguments of `rules`, and of its own commands.

use clap::{Args, Subcommand};

use super::examples::examples;
use super::shared::FormatArgs;
use crate::cli::values::parse_name;

#[derive(Args)]
pub struct RulesArgs {
    #[command(subcommand)]
    pub command: Option<RulesCommand>,

    #[command(flatten)]
    pub format: FormatArgs,
}

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Say what a rule would have done to last week's pauses, and add it
    #[command(after_help = examples!(
        r#"dogwatch rules add --command "cargo test" --dry-run"#,
        r#"dogwatch rules add --edit "src/**" --agent coder --until 8h"#,
        r#"dogwatch rules add --command "git push" --cancel"#,
    ))]
    Add(AddRuleArgs),

    /// Remove a rule that was added
    #[command(after_help = examples!("dogwatch rules remove 3"))]
    Remove {
        /// Its number, from `dogwatch rules`
        id: String,
    },
}

#[derive(Args)]
pub struct AddRuleArgs {
    #[command(flatten)]
    pub subject: RuleSubjectArgs,

    /// Cancel such pauses, and do not resume them
    #[arg(long)]
    pub cancel: bool,

    /// Only for this agent; it may be repeated [default: all that dogwatch starts]
    #[arg(long = "agent", value_name = "AGENT", value_parser = parse_name)]
    pub agents: Vec<String>,

    /// When it ends: a time, the start of a date, or how long from now [default: never]
    #[arg(long, value_name = "T")]
    pub until: Option<String>,

    /// Only say what it would have done
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct RuleSubjectArgs {
    /// A command's leading words
    #[arg(long, value_name = "WORDS")]
    pub command: Option<String>,

    /// Files to edit, from the agent's folder
    #[arg(long, value_name = "GLOB")]
    pub edit: Option<String>,

    /// A tool that neither runs commands nor edits
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
}
