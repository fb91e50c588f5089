//! The dialogs that Pi's extensions open, ours among them.

use serde_json::{Value, json};

use crate::model::{Amount, Answer, Question, packed};
use crate::protocol::approval::{Approval, DECLINED, QUESTION, confirmation};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// The title of the dialog in which our extension collects the reason for a denial.
pub const REASON_DIALOG: &str = "dogwatch:reason";
const MILLISECONDS_PER_SECOND: f64 = 1_000.0;

/// The dialogs that wait for an answer.
#[derive(Default)]
pub struct Dialogs {
    open: InFlight<Dialog>,
    /// The note with which a tool call was cancelled. Our extension asks for it next.
    denial_reason: Option<String>,
}

struct Dialog {
    kind: DialogKind,
    title: String,
    /// Pi closes it in time, and does not say when.
    has_timeout: bool,
}

#[derive(Clone, Copy)]
enum DialogKind {
    ToolCall,
    YesOrNo,
    /// It takes a choice, or text.
    Value,
}

impl Dialogs {
    pub fn open(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["id"];
        let title = frame["title"].text();
        let message = frame["message"].text();

        let (kind, question) = if frame["method"] != "confirm" {
            (DialogKind::Value, value_question(frame))
        } else if let Some(approval) = tool_approval(title, message) {
            (DialogKind::ToolCall, approval.into_question(id))
        } else {
            let question = confirmation(id, title.into(), message.into());

            (DialogKind::YesOrNo, question)
        };

        let expires_in = seconds(&frame["timeout"]).filter(|span| span.is_positive());
        let dialog = Dialog {
            kind,
            title: title.into(),
            has_timeout: expires_in.is_some(),
        };

        self.open.insert(id, dialog);
        out.pause(Question {
            expires_in,
            ..question
        });
    }

    /// Returns the note of `answer`, if the reply to this dialog has no room for it.
    pub fn note_to_steer<'a>(&self, id: &Value, answer: &'a Answer) -> Option<&'a str> {
        let is_carried = match self.open.get(id)?.kind {
            DialogKind::ToolCall => !answer.resumes(),
            DialogKind::YesOrNo => false,
            DialogKind::Value => answer.resumes() && answer.option.is_none(),
        };

        if is_carried {
            None
        } else {
            answer.note.as_deref()
        }
    }

    pub fn answer(&mut self, id: &Value, answer: &Answer, out: &mut Out) {
        let Some(dialog) = self.open.remove(id) else {
            return;
        };

        match dialog.kind {
            DialogKind::ToolCall if !answer.resumes() => {
                self.denial_reason.clone_from(&answer.note);
                reply(id, "confirmed", false.into(), out);
            }
            DialogKind::ToolCall | DialogKind::YesOrNo => {
                reply(id, "confirmed", answer.resumes().into(), out);
            }
            DialogKind::Value if answer.resumes() => {
                let value = answer.option.as_deref().or(answer.note.as_deref());

                reply(id, "value", value.into(), out);
            }
            DialogKind::Value => cancel(id, out),
        }

        out.settle(id);
    }

    /// Answers our extension's request for the reason of the last denial.
    pub fn give_reason(&mut self, id: &Value, out: &mut Out) {
        let reason = self.take_reason().unwrap_or_else(|| DECLINED.into());

        reply(id, "value", reason.into(), out);
    }

    /// Takes the reason for a denial. Another extension than ours never asks for it.
    pub fn take_reason(&mut self) -> Option<String> {
        self.denial_reason.take()
    }

    /// Closes every dialog, and returns the titles of those that would have waited for ever.
    pub fn withdraw_all(&mut self, out: &mut Out) -> Vec<String> {
        let mut titles = Vec::new();

        for dialog in self.open.take_all() {
            cancel(&dialog.id, out);
            out.withdraw(&dialog.id);

            if !dialog.item.has_timeout {
                titles.push(dialog.item.title);
            }
        }

        titles
    }
}

/// Refuses a request without a pause.
pub fn deny(frame: &Value, out: &mut Out) {
    let title = frame["title"].as_str();

    cancel(&frame["id"], out);
    out.deny(title.unwrap_or(frame["method"].text()));
}

/// Reads a span that Pi gives in milliseconds.
pub fn seconds(milliseconds: &Value) -> Option<Amount> {
    Amount::from_f64(milliseconds.as_f64()? / MILLISECONDS_PER_SECOND)
}

/// Reads a dialog whose title is `Allow TOOL?` or `Allow TOOL in FOLDER?`, and whose message is the
/// tool's input.
///
/// A dialog has no other fields in which an extension could name the call.
fn tool_approval(title: &str, message: &str) -> Option<Approval> {
    let call = title.strip_prefix("Allow ")?.strip_suffix('?')?;
    let input = packed::parse(message).ok()?;

    Some(match call.split_once(" in ") {
        Some((tool, folder)) => Approval::for_input(tool, &input, Some(folder)),
        None => Approval::for_input(call, &input, None),
    })
}

fn value_question(dialog: &Value) -> Question {
    let options = dialog["options"].items();
    let prefill = dialog["prefill"].non_empty_text();

    Question {
        resume_token: dialog["id"].clone(),
        reason: Some(QUESTION.into()),
        message: Some(dialog["title"].text().into()),
        detail: prefill.or(dialog["placeholder"].non_empty_text()),
        options: options.iter().filter_map(Value::non_empty_text).collect(),
        needs_answer: true,
        ..Question::default()
    }
}

fn reply(id: &Value, field: &str, value: Value, out: &mut Out) {
    let mut reply = json!({"type": "extension_ui_response", "id": id});
    reply[field] = value;

    out.send(reply);
}

fn cancel(id: &Value, out: &mut Out) {
    reply(id, "cancelled", true.into(), out);
}
