//! The records of Claude Code's log.

use serde_json::Value;

use super::story::Story;
use crate::model::{Amount, ModelError, lenient};
use crate::protocol::adapters::claude::{ClaudeCalls, is_synthetic, typed_fault};
use crate::protocol::json::{Loose, content_text};
use crate::protocol::outcome::{failure_of, fault_of, interrupted};

const INTERRUPTION: &str = "[Request interrupted";

/// How the texts begin that Claude Code writes in the user's name.
const OWN_TEXTS: &[&str] = &[
    "<bash-",
    "<local-command-",
    "<system-reminder>",
    "<task-notification>",
];

const COMMAND_TAG: &str = "<command-";

/// The name of a sub-agent whose records give none.
const UNNAMED_THREAD: &str = "sub-agent";

const MILLISECONDS_PER_SECOND: f64 = 1_000.0;

#[derive(Default)]
pub struct ClaudeLog {
    calls: ClaudeCalls,
    /// The slash command that was typed last. It is a prompt only if the model replies to it.
    command: Option<String>,
}

impl ClaudeLog {
    pub fn read(&mut self, record: &Value, story: &mut Story) {
        story.name_folder(&record["cwd"]);
        story.name_branch(&record["gitBranch"]);

        if record["isSidechain"] == true && !story.is_in_sub_agent() {
            let thread = record["agentId"].as_str().unwrap_or(UNNAMED_THREAD);
            story.enter_thread(Some(thread.into()));
        }

        match (record["type"].text(), record["subtype"].text()) {
            ("user", _) => self.user(record, story),
            ("assistant", _) if is_synthetic(record) => own_reply(record, story),
            ("assistant", _) => self.reply(&record["message"], story),
            ("system", "api_error") => story.work().retrying(retry(record)),
            ("system", "turn_duration") if !story.is_in_sub_agent() => {
                story.may_succeed();
                story.lull();
            }
            _ => {}
        }
    }

    fn user(&mut self, record: &Value, story: &mut Story) {
        let content = &record["message"]["content"];

        for block in content.items() {
            if block["type"] == "tool_result" {
                self.calls
                    .ended(block, &record["toolUseResult"], story.work());
            }
        }

        let text = content_text(content);
        let is_typed = record["isMeta"] != true
            && record["isCompactSummary"] != true
            && record["origin"]["kind"] != "task-notification"
            && !OWN_TEXTS.iter().any(|start| text.starts_with(start));
        if !is_typed || text.is_empty() {
            return;
        }

        if text.starts_with(INTERRUPTION) {
            story.end(interrupted());
        } else if text.starts_with(COMMAND_TAG) {
            self.command = command_in(&text);
        } else {
            self.command = None;
            story.prompt(&text);
        }
    }

    fn reply(&mut self, message: &Value, story: &mut Story) {
        if let Some(command) = self.command.take()
            && story.is_between_turns()
        {
            story.prompt(&command);
        }

        for block in message["content"].items() {
            match block["type"].text() {
                "text" => story.message(block["text"].text()),
                "tool_use" => self.calls.started(block, None, story.work()),
                _ => {}
            }
        }

        // Each block of a reply has the reason, and its thoughts may come long before its words.
        let has_only_thought = message["content"][0]["type"] == "thinking";
        if matches!(message["stop_reason"].text(), "end_turn" | "refusal") && !has_only_thought {
            story.may_succeed();
        }
    }
}

/// Reads a reply that no model gave. It tells of an error, or else only fills a gap.
fn own_reply(record: &Value, story: &mut Story) {
    if record["isApiErrorMessage"] != true {
        return;
    }

    let text = content_text(&record["message"]["content"]);
    let status = record["apiErrorStatus"].as_u64();

    let mut outcome = failure_of(&text, typed_fault(record["error"].text(), &text, status));
    outcome.resets_at = lenient::time(&record["resetsAt"]).ok();

    story.end(outcome);
}

fn retry(record: &Value) -> ModelError {
    let error = &record["error"];
    let status = error["status"].as_u64();

    let words = error["formatted"].as_str().or(error["message"].as_str());
    let text = words.unwrap_or("the model's request failed");
    let wait = record["retryInMs"].as_f64();

    ModelError {
        text: text.into(),
        fault: fault_of(text, status),
        retry_after: wait.and_then(|it| Amount::from_f64(it / MILLISECONDS_PER_SECOND)),
    }
}

/// Returns a slash command as it was typed.
fn command_in(text: &str) -> Option<String> {
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;

        Some(rest.split_once(&format!("</{tag}>"))?.0)
    };

    let name = inside("command-name")?;
    let arguments = inside("command-args").unwrap_or_default();

    Some(format!("{name} {arguments}").trim().to_owned())
}
