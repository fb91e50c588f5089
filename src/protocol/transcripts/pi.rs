//! The records of Pi's log.

use serde_json::Value;

use super::story::Story;
use crate::model::packed;
use crate::protocol::adapters::pi::reply_failure;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::FinishedStep;

#[derive(Default)]
pub struct PiLog {
    /// The input of each call that has no result yet.
    running: InFlight<Value>,
}

impl PiLog {
    pub fn read(&mut self, record: &Value, story: &mut Story) {
        let message = &record["message"];

        match (record["type"].text(), message["role"].text()) {
            ("session", _) => story.name_folder(&record["cwd"]),
            ("message", "user") => self.prompt(message, story),
            ("message", "assistant") => self.reply(message, story),
            ("message", "toolResult") => self.result(message, story),
            _ => {}
        }
    }

    /// A steer waits for the calls to end, so a prompt that comes sooner follows a crash.
    fn prompt(&mut self, message: &Value, story: &mut Story) {
        let text = content_text(&message["content"]);

        if self.running.take_all().is_empty() {
            story.steer(&text);
        } else {
            story.prompt(&text);
        }
    }

    fn reply(&mut self, message: &Value, story: &mut Story) {
        story.message(&content_text(&message["content"]));

        if let Some(failure) = reply_failure(message) {
            return story.may_end(failure);
        }

        for block in message["content"].items() {
            if block["type"] == "toolCall" {
                let input = &block["arguments"];

                story.work().step_started(block["name"].text(), input);
                self.running.insert(&block["id"], packed::shrunk(input));
            }
        }

        if message["stopReason"] != "toolUse" {
            story.may_succeed();
        }
    }

    fn result(&mut self, message: &Value, story: &mut Story) {
        let input = self.running.remove(&message["toolCallId"]);

        story.work().step(FinishedStep {
            tool: message["toolName"].text(),
            input: packed::unshrunk(input.unwrap_or_default()),
            output: content_text(&message["content"]).into(),
            ok: message["isError"] != true,
        });
    }
}
