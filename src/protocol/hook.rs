//! Claude Code's hooks, for a session in a person's own terminal. Each call of the hook is one frame.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

pub use super::adapters::claude::PermissionPrompt;
use super::json::Loose;
use super::out::{FinishedStep, Out};
use super::outcome::{failure, interrupted, success};
use crate::model::{Body, Event, Object};

/// The events at which Claude Code is to run the hook.
const HOOK_EVENTS: [&str; 9] = [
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
/// Any other call only reports an event, and must not hold the session up.
const TIMEOUT_SECONDS: u32 = 10;

/// What one call of the hook tells us.
pub struct HookCall {
    /// The agent's name, made from its folder.
    pub agent: String,
    pub cwd: String,
    pub events: Vec<Event>,
    /// What Claude Code waits to have decided.
    pub prompt: Option<PermissionPrompt>,
    /// Open pauses whose token begins with this were answered in the terminal.
    pub withdraws: Option<String>,
}

/// Reads the frame that Claude Code gives a hook on stdin.
pub fn call(frame: &Value) -> HookCall {
    let cwd = frame["cwd"].text();

    HookCall {
        agent: agent_name(cwd),
        cwd: cwd.into(),
        events: events(frame),
        prompt: prompt(frame),
        withdraws: answered_in_terminal(frame),
    }
}

/// Returns what the hook prints to decide a prompt.
pub fn decision(reply: &Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": reply}})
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

fn agent_name(cwd: &str) -> String {
    let folder = cwd.rsplit('/').find(|part| !part.is_empty());

    format!("claude-{}", folder.unwrap_or("root"))
}

fn events(frame: &Value) -> Vec<Event> {
    let tool = frame["tool_name"].text();
    let input = &frame["tool_input"];
    let mut out = Out::default();

    match frame["hook_event_name"].text() {
        "UserPromptSubmit" => out.message(&format!("> {}", frame["prompt"].text())),
        "PreToolUse" => out.step_started(tool, input),
        // Its pause is raised by whoever waits for the answer.
        "PermissionRequest" => {}
        event @ ("PostToolUse" | "PostToolUseFailure") => {
            let output = frame.get("tool_response").unwrap_or(&frame["error"]);

            out.step(FinishedStep {
                tool,
                input: input.clone(),
                output: output.clone(),
                ok: event == "PostToolUse",
            });
        }
        "Stop" => out.result(success(frame["last_assistant_message"].text())),
        "StopFailure" => out.result(failure(frame["error"].text(), None)),
        // Esc ends a turn with no `Stop`. These are the next that we hear of it.
        "SessionEnd" => out.result(interrupted()),
        "Notification" if is_idle(frame) => out.result(interrupted()),
        _ => out.event(Body::Heartbeat),
    }

    out.events
}

fn prompt(frame: &Value) -> Option<PermissionPrompt> {
    if frame["hook_event_name"] != "PermissionRequest" {
        return None;
    }

    Some(PermissionPrompt::new(
        call_token(frame).into(),
        frame["tool_name"].text(),
        &frame["tool_input"],
        &frame["permission_suggestions"],
    ))
}

/// How the tokens begin of the prompts that this event shows to be over.
///
/// A call that has run ends its own prompt. A turn that begins or ends does so for the session's.
fn answered_in_terminal(frame: &Value) -> Option<String> {
    match frame["hook_event_name"].text() {
        "PostToolUse" | "PostToolUseFailure" => Some(call_token(frame)),
        "UserPromptSubmit" | "Stop" | "StopFailure" | "SessionEnd" => Some(session_prefix(frame)),
        "Notification" if is_idle(frame) => Some(session_prefix(frame)),
        _ => None,
    }
}

fn is_idle(notification: &Value) -> bool {
    notification["notification_type"] == "idle_prompt"
}

fn session_prefix(frame: &Value) -> String {
    format!("{}:", frame["session_id"].text())
}

/// The resume token for this frame's tool call.
///
/// A prompt has no id of its own, so it is paired with its call by tool and input.
fn call_token(frame: &Value) -> String {
    let mut input = frame["tool_input"].clone();

    // A question's input has gained these by the time that it has run.
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|key, _| key != "answers" && key != "annotations");
    }
    input.sort_all_objects();

    let mut hasher = DefaultHasher::new();
    frame["tool_name"].text().hash(&mut hasher);
    input.to_string().hash(&mut hasher);

    format!("{}{:x}", session_prefix(frame), hasher.finish())
}
