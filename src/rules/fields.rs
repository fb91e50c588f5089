//! The fields of a call that are known to change nothing of what a rule allows.

use serde_json::Value;

use crate::model::{ToolAction, ToolCall, packed};

/// What an agent program says about any call, for the operator to read.
const EXPLANATIONS: &[&str] = &[
    "title",
    "description",
    "explanation",
    "justification",
    "decision_reason",
    "blocked_path",
    "matched_ask_rule",
];

/// What Claude Code's own explanation is called where the input has a field of the same name.
const FROM_CLAUDE: &str = " (from Claude Code)";

const COMMAND_LIMITS: &[&str] = &["timeout", "timeout_ms"];

/// These do nothing while they are false.
const COMMAND_SWITCHES: &[&str] = &[
    "run_in_background",
    "is_background",
    "dangerouslyDisableSandbox",
];

/// How Gemini CLI ends the text of a command that is left running.
const IN_BACKGROUND: &str = "[background]";

/// What an edit may say of the change inside its file.
const EDIT_DETAILS: &[&str] = &[
    "replace_all",
    "replaceAll",
    "cell_id",
    "cell_type",
    "edit_mode",
];

/// Returns the name of a field that is none of these.
pub fn first_unknown(call: &ToolCall) -> Option<String> {
    let mut fields = packed::fields(&call.other_fields);
    let (name, _) = fields.find(|(name, value)| !is_known(name, value, &call.action))?;

    Some(name.into_owned())
}

fn is_known(name: &str, value: &Value, action: &ToolAction) -> bool {
    if EXPLANATIONS.contains(&name.trim_end_matches(FROM_CLAUDE)) {
        return true;
    }

    match action {
        ToolAction::Run { .. } => is_known_of_command(name, value),
        ToolAction::Edit { .. } => is_known_of_edit(name),
        // A rule for a tool allows any input. These are what ACP says beside it.
        ToolAction::Other => matches!(name, "text" | "locations"),
    }
}

fn is_known_of_command(name: &str, value: &Value) -> bool {
    if COMMAND_LIMITS.contains(&name) {
        value.is_number()
    } else if COMMAND_SWITCHES.contains(&name) {
        *value == false
    } else if name == "text" {
        value.as_str().is_some_and(is_geminis_foreground_text)
    } else {
        false
    }
}

/// Gemini CLI puts the folder in brackets, and then the model's description.
fn is_geminis_foreground_text(text: &str) -> bool {
    text.starts_with('[') && !text.contains(IN_BACKGROUND)
}

/// One of several replacements has its fields under names such as `edits[0].replace_all`.
fn is_known_of_edit(name: &str) -> bool {
    let own_name = match name.split_once("].") {
        Some((list, own_name)) if list.starts_with("edits[") => own_name,
        Some(_) | None => name,
    };

    EDIT_DETAILS.contains(&own_name)
}
