//! Claude Code's hooks, for a session in a person's own terminal. Each call of the hook is one frame.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

pub use super::adapters::claude::Prompt;
use super::out::{failure, interrupted, success};
use super::{Loose, Out};
use crate::model::{Body, Event, Object};

const EVENTS: [&str; 9] = [
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Notification",
    "Stop",
    "StopFailure",
    "SessionEnd",
];
/// A prompt may wait all night. Claude Code's default is ten minutes.
const PROMPT_TIMEOUT_SECONDS: u32 = 86_400;
const TIMEOUT_SECONDS: u32 = 10;

pub struct Call {
    pub agent: String,
    pub cwd: String,
    pub events: Vec<Event>,
    pub prompt: Option<Prompt>,
    /// Open pauses whose token begins with this were answered in the terminal.
    pub withdraws: Option<String>,
}

pub fn call(frame: &Value) -> Call {
    let mut out = Out::default();
    let (tool, input) = (frame["tool_name"].text(), &frame["tool_input"]);
    let session = format!("{}:", frame["session_id"].text());
    let token = format!("{session}{:x}", call_hash(tool, input));
    let (mut prompt, mut withdraws) = (None, Some(session));
    match frame["hook_event_name"].text() {
        "UserPromptSubmit" => out.message(&format!("> {}", frame["prompt"].text())),
        "PreToolUse" => {
            out.step_started(tool, input);
            withdraws = None;
        }
        "PermissionRequest" => {
            prompt = Some(Prompt::new(
                token.into(),
                tool,
                input,
                &frame["permission_suggestions"],
            ));
            withdraws = None;
        }
        event @ ("PostToolUse" | "PostToolUseFailure") => {
            let output = frame.get("tool_response").unwrap_or(&frame["error"]);
            out.step(tool, input.clone(), output.clone(), event == "PostToolUse");
            withdraws = Some(token);
        }
        "Stop" => out.result(success(frame["last_assistant_message"].text())),
        "StopFailure" => out.result(failure(frame["error"].text(), None)),
        // Esc ends a turn with no `Stop`. These are the next that we hear of it.
        "SessionEnd" => out.result(interrupted()),
        "Notification" if frame["notification_type"] == "idle_prompt" => out.result(interrupted()),
        _ => {
            out.event(Body::Heartbeat);
            withdraws = None;
        }
    }
    let cwd = frame["cwd"].text();
    let folder = cwd
        .rsplit('/')
        .find(|part| !part.is_empty())
        .unwrap_or("root");
    Call {
        agent: format!("claude-{folder}"),
        cwd: cwd.into(),
        events: out.events,
        prompt,
        withdraws,
    }
}

/// A prompt has no id of its own, so it is paired with its call by tool and input.
fn call_hash(tool: &str, input: &Value) -> u64 {
    let mut input = input.clone();
    if let Some(input) = input.as_object_mut() {
        input.retain(|key, _| key != "answers" && key != "annotations");
    }
    input.sort_all_objects();
    let mut hasher = DefaultHasher::new();
    (tool, input.to_string()).hash(&mut hasher);
    hasher.finish()
}

/// What the hook prints to decide a prompt.
pub fn decision(reply: &Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": reply}})
}

/// The part of Claude Code's settings that makes it run `command`.
pub fn settings(command: &str) -> Value {
    let register = |event: &str| {
        let timeout = if event == "PermissionRequest" {
            PROMPT_TIMEOUT_SECONDS
        } else {
            TIMEOUT_SECONDS
        };
        (
            event.to_owned(),
            json!([{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]),
        )
    };
    json!({"hooks": EVENTS.into_iter().map(register).collect::<Object>()})
}
