//! Claude Code over stream-json.

mod calls;
mod control;
mod folder;
mod last_spend;
mod plan_windows;
mod prompt;
mod requests;
mod result;
mod sessions;
mod stream;
mod tasks;
#[cfg(test)]
mod tests;
mod tool_servers;
mod usage;
mod work;

pub use self::calls::ClaudeCalls;
pub use self::prompt::PermissionPrompt;
pub use self::result::{NO_MODEL, is_synthetic, typed_fault};
use self::stream::Claude;
use crate::model::Protocol;
use crate::protocol::glimpse::Glimpse;
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, StockOptions, as_given, is_given, split_arguments};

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
    sessions: Some(sessions::SESSIONS),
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

    arguments.extend(permission_mode(options.args));

    if let Some(dollars) = &options.dollars_left
        && !is_given(options.args, "--max-budget-usd")
    {
        arguments.push("--max-budget-usd".into());
        arguments.push(dollars.clone());
    }

    arguments
}

/// The arguments that make it ask before it acts, unless the user's `args` say otherwise.
fn permission_mode(args: &[String]) -> Vec<String> {
    let is_chosen =
        is_given(args, "--permission-mode") || is_given(args, "--dangerously-skip-permissions");

    if is_chosen {
        Vec::new()
    } else {
        split_arguments("--permission-mode default")
    }
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    let subtype = line.value_at(&["request", "subtype"]);

    line.kind() == Some("control_request")
        && matches!(subtype, Some("can_use_tool" | "elicitation"))
}
