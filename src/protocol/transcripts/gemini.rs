//! The records of Gemini CLI's log. A message is written again, whole, whenever it changes.

use std::collections::HashSet;

use serde_json::Value;

use super::story::Story;
use crate::model::lenient;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::FinishedStep;
use crate::protocol::outcome::{failure, interrupted};

/// How the texts begin that Gemini CLI writes in the user's name, or in the model's.
const OWN_TEXTS: &[&str] = &[
    "<session_context>",
    "[The previous response was interrupted",
];

/// The ids of what has been told.
#[derive(Default)]
pub struct GeminiLog {
    messages: HashSet<String>,
    started_calls: HashSet<String>,
    ended_calls: HashSet<String>,
}

impl GeminiLog {
    pub fn read(&mut self, record: &Value, story: &mut Story) {
        // A prompt that failed is taken back, and that is all that the log says of it.
        if record["$rewindTo"].is_string() {
            story.lull();
            return story.end(interrupted());
        }

        let Some(id) = record["id"].non_empty_text() else {
            return;
        };
        let text = content_text(&record["content"]);
        let is_own = OWN_TEXTS.iter().any(|start| text.starts_with(start));

        if !is_own && !text.trim().is_empty() && self.messages.insert(id) {
            message(record, &text, story);
        }

        for call in record["toolCalls"].items() {
            self.call(call, story);
        }
    }

    fn call(&mut self, call: &Value, story: &mut Story) {
        let id = call["id"].text();
        let tool = call["name"].text();
        let status = call["status"].text();

        if self.started_calls.insert(id.to_owned()) {
            story.work().step_started(tool, &call["args"]);
        }

        let has_ended = matches!(status, "success" | "error" | "cancelled");
        if !has_ended || !self.ended_calls.insert(id.to_owned()) {
            return;
        }

        if let Ok(at) = lenient::time(&call["timestamp"]) {
            story.move_to(at);
        }

        let response = &call["result"][0]["functionResponse"]["response"];
        story.work().step(FinishedStep {
            tool,
            input: call["args"].clone(),
            output: response.get("output").unwrap_or(&response["error"]).clone(),
            ok: status == "success",
        });
    }
}

fn message(record: &Value, text: &str, story: &mut Story) {
    match record["type"].text() {
        "user" if text.starts_with('/') => {}
        "user" => story.prompt(text),
        "gemini" => {
            story.message(text);
            story.may_succeed();
        }
        "error" => story.may_end(failure(text, None)),
        "info" if text.starts_with("Request cancelled") => story.end(interrupted()),
        _ => {}
    }
}
