//! Pi's RPC mode. It asks only through an extension, such as assets/pi-extension.js.

use serde_json::{Value, json};

use crate::model::Protocol;
use crate::model::{Answer, Question, Tokens, lenient};
use crate::protocol::out::{failure, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, split_arguments};
use crate::protocol::tool_call::{self, DECLINED};
use crate::protocol::{Adapter, Loose, Out, Pending, content_text};

pub const SPEC: Spec = Spec {
    name: Protocol::Pi,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "pi",
        npm_package: "@earendil-works/pi-coding-agent",
        arguments: stock_arguments,
    }),
    support_file: Some(crate::protocol::SupportFile {
        name: "pi-extension.js",
        variable: "DOGWATCH_PI_EXTENSION",
        contents: include_str!("../../../assets/pi-extension.js"),
    }),
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::Fixed(&["usd", "tokens"]),
    framing: Framing::Json {
        new_adapter: |_| Box::<Pi>::default(),
        is_pause: |line| {
            line.kind() == Some("extension_ui_request")
                && matches!(
                    line.value_at(&["method"]),
                    Some("confirm" | "select" | "input" | "editor")
                )
        },
    },
};

fn stock_arguments(options: &crate::protocol::StockOptions<'_>) -> Vec<String> {
    let mut arguments = split_arguments("--mode rpc");

    if let Some(extension) = options.support_file {
        arguments.extend(["-e".into(), extension.into()]);
    }

    arguments
}

/// The title of the dialog in which our extension collects the reason for a denial.
const REASON_DIALOG: &str = "dogwatch:reason";
const QUIET: &[&str] = &[
    "turn_start",
    "turn_end",
    "message_start",
    "message_update",
    "tool_execution_update",
    "agent_end",
    "auto_retry_end",
    "entry_appended",
    "queue_update",
];

#[derive(Default)]
pub struct Pi {
    busy: bool,
    aborting: bool,
    calls: Pending<Value>,
    /// Whether each open dialog is a yes-or-no one.
    dialogs: Pending<bool>,
    reason: Option<String>,
    last_message: String,
    error: Option<String>,
}

impl Pi {
    fn message_end(&mut self, message: &Value, out: &mut Out) {
        // Usage is repeated in several frames. This one alone is counted.
        let usage = &message["usage"];
        let input = usage["input"]
            .count()
            .saturating_add(usage["cacheWrite"].count());
        out.tokens(Tokens {
            input,
            cached: usage["cacheRead"].count(),
            output: usage["output"].count(),
        });
        if let Ok(dollars) = lenient::quantity(&usage["cost"]["total"])
            && dollars.is_positive()
        {
            out.dollars(dollars);
        }
        self.error =
            (message["stopReason"] == "error").then(|| message["errorMessage"].text().into());
        self.last_message = content_text(&message["content"]);
        out.message(&self.last_message);
    }

    fn dialog(&mut self, frame: &Value, out: &mut Out) {
        let (id, title) = (&frame["id"], frame["title"].text());
        let question = match frame["method"].text() {
            "input" if title == REASON_DIALOG => {
                let reason = self.reason.take().unwrap_or(DECLINED.into());
                return out
                    .send(json!({"type": "extension_ui_response", "id": id, "value": reason}));
            }
            "confirm" => {
                let tool = title
                    .strip_prefix("Allow ")
                    .and_then(|rest| rest.strip_suffix('?'));
                let (message, detail) =
                    match tool.zip(serde_json::from_str(frame["message"].text()).ok()) {
                        Some((tool, input)) => tool_call::describe(tool, &input, ""),
                        None => (title.into(), frame["message"].text().into()),
                    };
                tool_call::approval(id, message, detail, false)
            }
            "select" | "input" | "editor" => Question {
                resume_token: id.clone(),
                reason: Some("question".into()),
                message: Some(title.into()),
                detail: frame["prefill"].owned(),
                options: frame["options"]
                    .items()
                    .iter()
                    .filter_map(Loose::owned)
                    .collect(),
                needs_answer: true,
                ..Question::default()
            },
            "notify" => return out.message(frame["message"].text()),
            "setStatus" | "setWidget" | "setTitle" | "set_editor_text" => return,
            other => {
                out.send(cancelled(id));
                return out.unknown(&format!("unsupported {other}"), frame);
            }
        };
        let expires_in = frame["timeout"]
            .as_f64()
            .and_then(|millis| crate::model::Amount::from_f64(millis / 1e3));
        out.pause(Question {
            expires_in,
            ..question
        });
        self.dialogs.insert(id, frame["method"] == "confirm");
    }

    fn settled(&mut self, aborted: bool, out: &mut Out) {
        self.busy = false;
        self.dialogs.withdraw_all(out);
        let message = std::mem::take(&mut self.last_message);
        out.result(match self.error.take() {
            _ if std::mem::take(&mut self.aborting) || aborted => interrupted(),
            Some(error) => failure(&error, None),
            None => success(&message),
        });
    }
}

fn cancelled(id: &Value) -> Value {
    json!({"type": "extension_ui_response", "id": id, "cancelled": true})
}

impl Adapter for Pi {
    fn start(&mut self, _out: &mut Out) {}

    fn end(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let tool = frame["toolName"].text();
        match frame["type"].text() {
            "agent_start" => self.busy = true,
            "message_end" if frame["message"]["role"] == "assistant" => {
                self.message_end(&frame["message"], out)
            }
            "tool_execution_start" => {
                out.step_started(tool, &frame["args"]);
                self.calls
                    .insert(&frame["toolCallId"], frame["args"].clone());
            }
            "tool_execution_end" => {
                let input = self.calls.remove(&frame["toolCallId"]).unwrap_or_default();
                out.step(
                    tool,
                    input,
                    content_text(&frame["result"]["content"]),
                    frame["isError"] != true,
                );
            }
            "extension_ui_request" => self.dialog(&frame, out),
            "auto_retry_start" => out.model_error(frame["errorMessage"].text().into(), None),
            // `agent_end` also comes before each retry.
            "agent_settled" => self.settled(frame["aborted"] == true, out),
            "response" if frame["success"] == false && frame["command"] == "prompt" => {
                self.error = Some(frame["error"].text().into());
                self.settled(false, out);
            }
            "response" if frame["success"] != false => {}
            kind if kind == "message_end" || QUIET.contains(&kind) => {}
            other => out.unknown(other, &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(is_confirm) = self.dialogs.remove(token) else {
            return;
        };
        out.send(match (is_confirm, answer.resumes()) {
            (true, confirmed) => {
                json!({"type": "extension_ui_response", "id": token, "confirmed": confirmed})
            }
            (false, true) => json!({
                "type": "extension_ui_response",
                "id": token,
                "value": answer.option.as_ref().or(answer.note.as_ref()),
            }),
            (false, false) => cancelled(token),
        });
        out.settle(token);
        self.reason = answer.note.clone().filter(|_| !answer.resumes());
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        let kind = if std::mem::replace(&mut self.busy, true) {
            "steer"
        } else {
            "prompt"
        };
        out.send(json!({"type": kind, "message": text}));
    }

    fn interrupt(&mut self, out: &mut Out) {
        self.aborting = self.busy;
        out.send(json!({"type": "abort"}));
        // An abort hangs on a dialog whose extension did not pass it the signal.
        for (token, _) in self.dialogs.drain() {
            out.send(cancelled(&token));
            out.withdraw(&token);
        }
    }
}
