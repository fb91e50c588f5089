//! The records of Codex's log.

use serde_json::{Value, json};

use super::codex_calls::LoggedCalls;
use super::story::Story;
use crate::protocol::adapters::codex::{Exhaustion, failed_turn, report_rate_limits};
use crate::protocol::json::{Loose, content_text};
use crate::protocol::outcome::{interrupted, success};

#[derive(Default)]
pub struct CodexLog {
    /// The id of the thread whose log it is.
    id: String,
    /// It is a fork, and has yet to get past its copy of its parent's records.
    is_in_copy: bool,
    calls: LoggedCalls,
    /// The account's limits as they were last told. Every reply repeats them.
    limits: Value,
    exhaustion: Exhaustion,
}

impl CodexLog {
    pub fn read(&mut self, record: &Value, story: &mut Story) {
        let payload = &record["payload"];

        if record["type"] == "session_meta" {
            return self.begin(payload, story);
        }

        // Ids sort by when they were made, so a turn that is older than its thread is a copy.
        if payload["type"] == "task_started" && payload["turn_id"].text() >= self.id.as_str() {
            self.is_in_copy = false;
        }
        if self.is_in_copy {
            return;
        }

        match record["type"].text() {
            "event_msg" => self.event(payload, story),
            "response_item" => self.item(payload, story),
            _ => {}
        }
    }

    /// A second header is the parent's.
    fn begin(&mut self, header: &Value, story: &mut Story) {
        if self.id.is_empty() {
            self.id = header["id"].text().to_owned();
            story.name_folder(&header["cwd"]);
            story.name_branch(&header["git"]["branch"]);
        } else if header["id"] != self.id {
            self.is_in_copy = true;
        }
    }

    fn event(&mut self, event: &Value, story: &mut Story) {
        match event["type"].text() {
            "task_started" => {
                story.close_turn();
                self.exhaustion = Exhaustion::Unknown;
            }
            "user_message" => story.steer(event["message"].text()),
            "item_completed" if event["item"]["type"] == "UserMessage" => {
                story.steer(&content_text(&event["item"]["content"]));
            }
            "token_count" => self.limits(&event["rate_limits"], story),
            "task_complete" if event["error"].is_null() => {
                story.end(success(event["last_agent_message"].text()));
            }
            "task_complete" => {
                story.end(failed_turn(
                    &as_live_error(&event["error"]),
                    self.exhaustion,
                ));
            }
            "turn_aborted" => story.end(interrupted()),
            _ => {}
        }
    }

    fn item(&mut self, item: &Value, story: &mut Story) {
        match item["type"].text() {
            "message" if item["role"] == "assistant" => {
                story.message(&content_text(&item["content"]));
            }
            "function_call" | "custom_tool_call" => self.calls.started(item, story),
            "function_call_output" | "custom_tool_call_output" => self.calls.ended(item, story),
            _ => {}
        }
    }

    fn limits(&mut self, limits: &Value, story: &mut Story) {
        if limits.is_null() || *limits == self.limits {
            return;
        }

        self.limits = limits.clone();
        self.exhaustion = report_rate_limits(&as_live_limits(limits), story.aside());
    }
}

/// Spells an account's limits as the app server does.
fn as_live_limits(limits: &Value) -> Value {
    let window = |window: &Value| {
        json!({
            "usedPercent": window["used_percent"],
            "windowDurationMins": window["window_minutes"],
            "resetsAt": window["resets_at"],
        })
    };

    json!({
        "limitId": limits["limit_id"],
        "rateLimitReachedType": limits["rate_limit_reached_type"],
        "primary": window(&limits["primary"]),
        "secondary": window(&limits["secondary"]),
    })
}

/// Spells an error as the app server does.
fn as_live_error(error: &Value) -> Value {
    let info = &error["codex_error_info"];

    let info = match info.as_object().and_then(|kinds| kinds.iter().next()) {
        Some((kind, fields)) => {
            json!({camel_case(kind): {"httpStatusCode": fields["http_status_code"]}})
        }
        None => camel_case(info.text()).into(),
    };

    json!({"message": error["message"], "codexErrorInfo": info})
}

fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();

    for word in words {
        let mut letters = word.chars();

        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }

    name
}
