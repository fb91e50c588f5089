//! Pi's RPC mode. It asks only through an extension, such as assets/pi-extension.js.

use std::mem;

use serde_json::{Value, json};

use crate::model::{Amount, Answer, Protocol, Question, Tokens, lenient};
use crate::protocol::adapter::Adapter;
use crate::protocol::approval::{Approval, DECLINED, QUESTION, confirmation};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::{failure, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::stock::{StockCommand, StockOptions, SupportFile, as_given, split_arguments};

pub const SPEC: Spec = Spec {
    name: Protocol::Pi,
    reached_by: ReachedBy::Stock(StockCommand {
        program: "pi",
        npm_package: "@earendil-works/pi-coding-agent",
        arguments: stock_arguments,
        users_arguments: as_given,
    }),
    // It makes Pi ask before it acts.
    support_file: Some(SupportFile {
        name: "pi-extension.js",
        variable: "DOGWATCH_PI_EXTENSION",
        contents: include_str!("../../../assets/pi-extension.js"),
    }),
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::TokensAndMaybeDollars,
    framing: Framing::Json {
        new_adapter: |_| Box::<Pi>::default(),
        is_pause,
    },
};

/// The title of the dialog in which our extension collects the reason for a denial.
const REASON_DIALOG: &str = "dogwatch:reason";
const MILLISECONDS_PER_SECOND: f64 = 1_000.0;

/// Frames that say nothing that others do not.
const IGNORED: &[&str] = &[
    "turn_start",
    "turn_end",
    "message_start",
    "message_update",
    "tool_execution_update",
    // It also comes before each retry, so `agent_settled` is what ends a turn.
    "agent_end",
    "auto_retry_end",
    "entry_appended",
    "queue_update",
];

fn stock_arguments(options: &StockOptions<'_>) -> Vec<String> {
    let mut arguments = split_arguments("--mode rpc");

    if let Some(extension) = options.support_file {
        arguments.push("-e".into());
        arguments.push(extension.into());
    }

    arguments
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    let method = line.value_at(&["method"]);

    line.kind() == Some("extension_ui_request")
        && matches!(method, Some("confirm" | "select" | "input" | "editor"))
}

#[derive(Default)]
struct Pi {
    turn: PiTurn,
    /// The input of each tool call that is running.
    calls: InFlight<Value>,
    dialogs: InFlight<DialogKind>,
    /// The note of the last answer, if that was a cancel. Our extension asks for it next.
    denial_reason: Option<String>,
    last_message: String,
    /// The error with which the model's last message ended.
    last_error: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum PiTurn {
    #[default]
    Idle,
    Running,
    /// We have asked it to stop.
    Aborting,
}

#[derive(Clone, Copy)]
enum DialogKind {
    YesOrNo,
    /// It takes a choice, or text.
    Value,
}

impl Adapter for Pi {
    /// It needs no greeting.
    fn start(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "agent_start" => self.begin_turn(),
            "message_end" => self.message_ended(&frame["message"], out),
            "tool_execution_start" => self.tool_started(&frame, out),
            "tool_execution_end" => self.tool_ended(&frame, out),
            "extension_ui_request" => self.ui_request(&frame, out),
            "auto_retry_start" => out.model_error(frame["errorMessage"].text(), None),
            "agent_settled" => {
                if frame["aborted"] == true {
                    self.turn = PiTurn::Aborting;
                }

                self.end_turn(out);
            }
            "response" => self.response(&frame, out),
            kind if IGNORED.contains(&kind) => {}
            other => out.unknown(other, &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(dialog) = self.dialogs.remove(token) else {
            return;
        };

        let reply = match dialog {
            DialogKind::YesOrNo => dialog_reply(token, "confirmed", answer.resumes().into()),
            DialogKind::Value if answer.resumes() => {
                let value = answer.option.as_deref().or(answer.note.as_deref());

                dialog_reply(token, "value", value.into())
            }
            DialogKind::Value => cancel_dialog(token),
        };

        out.send(reply);
        out.settle(token);

        self.denial_reason = if answer.resumes() {
            None
        } else {
            answer.note.clone()
        };
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        let command = match self.turn {
            PiTurn::Idle => "prompt",
            PiTurn::Running | PiTurn::Aborting => "steer",
        };

        self.begin_turn();
        out.send(json!({"type": command, "message": text}));
    }

    fn interrupt(&mut self, out: &mut Out) {
        if self.turn == PiTurn::Running {
            self.turn = PiTurn::Aborting;
        }

        out.send(json!({"type": "abort"}));

        // An abort hangs on a dialog whose extension did not pass it the signal.
        for dialog in self.dialogs.take_all() {
            out.send(cancel_dialog(&dialog.id));
            out.withdraw(&dialog.id);
        }
    }

    /// Nothing is held back.
    fn end(&mut self, _out: &mut Out) {}
}

impl Pi {
    fn begin_turn(&mut self) {
        if self.turn == PiTurn::Idle {
            self.turn = PiTurn::Running;
        }
    }

    fn end_turn(&mut self, out: &mut Out) {
        let turn = mem::take(&mut self.turn);
        let message = mem::take(&mut self.last_message);
        let error = self.last_error.take();

        for dialog in self.dialogs.take_all() {
            out.withdraw(&dialog.id);
        }

        if turn == PiTurn::Aborting {
            out.result(interrupted());
        } else if let Some(error) = error {
            out.result(failure(&error, None));
        } else {
            out.result(success(&message));
        }
    }

    /// Reads the reply to one of our commands. Only a failure says anything.
    fn response(&mut self, frame: &Value, out: &mut Out) {
        if frame["success"] != false {
            return;
        }

        if frame["command"] == "prompt" {
            self.last_error = Some(frame["error"].text().into());
            self.end_turn(out);
        } else {
            out.unknown("response", frame);
        }
    }

    fn message_ended(&mut self, message: &Value, out: &mut Out) {
        if message["role"] != "assistant" {
            return;
        }

        // Usage is repeated in several frames. This one alone is counted.
        report_usage(&message["usage"], out);

        self.last_error = if message["stopReason"] == "error" {
            Some(message["errorMessage"].text().into())
        } else {
            None
        };

        self.last_message = content_text(&message["content"]);
        out.message(&self.last_message);
    }

    fn tool_started(&mut self, frame: &Value, out: &mut Out) {
        let input = &frame["args"];

        out.step_started(frame["toolName"].text(), input);
        self.calls.insert(&frame["toolCallId"], input.clone());
    }

    fn tool_ended(&mut self, frame: &Value, out: &mut Out) {
        let input = self.calls.remove(&frame["toolCallId"]);

        out.step(FinishedStep {
            tool: frame["toolName"].text(),
            input: input.unwrap_or(Value::Null),
            output: content_text(&frame["result"]["content"]).into(),
            ok: frame["isError"] != true,
        });
    }

    fn ui_request(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["id"];

        match frame["method"].text() {
            "input" if frame["title"] == REASON_DIALOG => {
                let reason = self.denial_reason.take().unwrap_or_else(|| DECLINED.into());

                out.send(dialog_reply(id, "value", reason.into()));
            }
            "confirm" => self.open_dialog(DialogKind::YesOrNo, frame, out),
            "select" | "input" | "editor" => self.open_dialog(DialogKind::Value, frame, out),
            "notify" => out.message(frame["message"].text()),
            "setStatus" | "setWidget" | "setTitle" | "set_editor_text" => {}
            other => {
                out.send(cancel_dialog(id));
                out.unknown(&format!("unsupported {other}"), frame);
            }
        }
    }

    fn open_dialog(&mut self, kind: DialogKind, frame: &Value, out: &mut Out) {
        let question = match kind {
            DialogKind::YesOrNo => yes_or_no_question(frame),
            DialogKind::Value => value_question(frame),
        };

        out.pause(Question {
            expires_in: timeout_seconds(frame),
            ..question
        });
        self.dialogs.insert(&frame["id"], kind);
    }
}

fn report_usage(usage: &Value, out: &mut Out) {
    let cache_writes = usage["cacheWrite"].count();

    out.tokens(
        Tokens {
            input: usage["input"].count().saturating_add(cache_writes),
            cached: usage["cacheRead"].count(),
            output: usage["output"].count(),
            ..Tokens::default()
        },
        None,
    );

    if let Ok(dollars) = lenient::quantity(&usage["cost"]["total"])
        && dollars.is_positive()
    {
        out.dollars(dollars);
    }
}

fn yes_or_no_question(dialog: &Value) -> Question {
    let id = &dialog["id"];
    let title = dialog["title"].text();
    let message = dialog["message"].text();

    match tool_approval(title, message) {
        Some(approval) => approval.into_question(id),
        None => confirmation(id, title.into(), message.into()),
    }
}

/// Reads a dialog whose title is `Allow TOOL?` and whose message is the tool's input.
///
/// A dialog has no other fields in which an extension could name the call.
fn tool_approval(title: &str, message: &str) -> Option<Approval> {
    let tool = title.strip_prefix("Allow ")?.strip_suffix('?')?;
    let input: Value = serde_json::from_str(message).ok()?;

    Some(Approval::for_input(tool, &input, None))
}

fn value_question(dialog: &Value) -> Question {
    let options = dialog["options"].items();

    Question {
        resume_token: dialog["id"].clone(),
        reason: Some(QUESTION.into()),
        message: Some(dialog["title"].text().into()),
        detail: dialog["prefill"].non_empty_text(),
        options: options.iter().filter_map(Value::non_empty_text).collect(),
        needs_answer: true,
        ..Question::default()
    }
}

fn timeout_seconds(dialog: &Value) -> Option<Amount> {
    let milliseconds = dialog["timeout"].as_f64()?;

    Amount::from_f64(milliseconds / MILLISECONDS_PER_SECOND)
}

fn dialog_reply(id: &Value, field: &str, value: Value) -> Value {
    let mut reply = json!({"type": "extension_ui_response", "id": id});
    reply[field] = value;

    reply
}

fn cancel_dialog(id: &Value) -> Value {
    dialog_reply(id, "cancelled", true.into())
}
