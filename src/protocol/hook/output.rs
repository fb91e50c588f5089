//! What the hook prints.

use serde_json::{Value, json};

use crate::model::Object;

/// The events at which Claude Code is to run the hook. It also works without `SubagentStop`.
const HOOK_EVENTS: [&str; 10] = [
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Notification",
    "Stop",
    "StopFailure",
    "SubagentStop",
    "SessionEnd",
];

/// A prompt may wait all night. Claude Code's default is ten minutes.
const PROMPT_TIMEOUT_SECONDS: u32 = 86_400;
/// Any other call only reports an event, and must not hold the session up.
const TIMEOUT_SECONDS: u32 = 10;

/// Returns what the hook prints to decide a prompt.
pub fn decision(reply: &Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": reply}})
}

/// Returns what the hook prints at `event` to have the model told these notes.
pub fn notes_for_model(event: &str, notes: &[String]) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": notes.join("\n")}})
}

/// Returns the part of Claude Code's settings that makes it run `command`.
pub fn settings(command: &str) -> Value {
    let mut hooks = Object::new();

    for event in HOOK_EVENTS {
        let timeout = if event == "PermissionRequest" {
            PROMPT_TIMEOUT_SECONDS
        } else {
            TIMEOUT_SECONDS
        };
        let hook = json!({"type": "command", "command": command, "timeout": timeout});

        hooks.insert(event.into(), json!([{"hooks": [hook]}]));
    }

    json!({"hooks": hooks})
}
