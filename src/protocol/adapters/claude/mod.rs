//! Claude Code over stream-json.

mod calls;
mod control;
mod folder;
mod last_spend;
mod plan_windows;
mod prompt;
mod requests;
mod result;
mod stream;
mod tasks;
#[cfg(test)]
mod tests;
mod tool_servers;
mod usage;
mod work;

pub use self::prompt::PermissionPrompt;
pub use self::result::typed_fault;
use self::stream::Claude;
use crate::model::Protocol;
use crate::protocol::glimpse::Glimpse;
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, StockOptions, as_given, split_arguments};

pub const SPEC: Spec = Spec {
    name: Protocol::Claude,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "claude",
        npm_package: "@anthropic-ai/claude-code",
        arguments: stock_arguments,
        users_arguments: as_given,
    }),
    support_file: None,
    // With this it says when it is idle.
    variables: &[("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1")],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: true,
    owes_result: true,
    spend: SpendUnits::TokensAndDollars,
    framing: Framing::Json {
        new_adapter: |setup| Box::new(Claude::new(&setup)),
        is_pause,
    },
};

/// These make it speak stream-json both ways, stream its replies, and put its permission prompts
/// to us.
const STREAM_ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json \
                                --verbose --permission-prompt-tool stdio \
                                --include-partial-messages";

fn stock_arguments(options: &StockOptions<'_>) -> Vec<String> {
    let mut arguments = split_arguments(STREAM_ARGUMENTS);

    let has_permission_mode =
        options.is_given("--permission-mode") || options.is_given("--dangerously-skip-permissions");
    if !has_permission_mode {
        arguments.push("--permission-mode".into());
        arguments.push("default".into());
    }

    if let Some(dollars) = &options.dollars_left
        && !options.is_given("--max-budget-usd")
    {
        arguments.push("--max-budget-usd".into());
        arguments.push(dollars.clone());
    }

    arguments
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    let subtype = line.value_at(&["request", "subtype"]);

    line.kind() == Some("control_request")
        && matches!(subtype, Some("can_use_tool" | "elicitation"))
}
