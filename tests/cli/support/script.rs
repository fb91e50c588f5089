//! Pieces of shell for agents to run.

use serde_json::{Value, json};

/// Returns shell that prints an event, which must hold no single quote.
pub fn say(event: Value) -> String {
    format!("printf '%s\\n' '{event}'")
}

/// Returns shell that announces a pause, and does not wait for its answer.
pub fn pause(token: u32, message: &str) -> String {
    say(json!({"type": "pause", "resume_token": token, "message": message}))
}
