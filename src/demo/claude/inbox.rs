//! What the supervisor writes to a stand-in's stdin.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};

use crate::demo::output::emit;

/// A frame that a stand-in must act on.
pub enum InboxFrame {
    Prompt(UserPrompt),
    /// The reply to a permission request.
    Decision(Value),
    Interrupt,
}

pub struct UserPrompt {
    pub id: Value,
    pub text: String,
}

/// Reads stdin on a thread of its own, which acknowledges each request at once.
pub fn listen() -> Receiver<InboxFrame> {
    let (sender, inbox) = mpsc::channel();

    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let frame: Value = serde_json::from_str(&line).unwrap_or_default();

            if frame["type"] == "control_request" && acknowledge(&frame).is_err() {
                return;
            }
            if let Some(incoming) = read(frame)
                && sender.send(incoming).is_err()
            {
                return;
            }
        }
    });

    inbox
}

fn acknowledge(request: &Value) -> io::Result<()> {
    emit(json!({
        "type": "control_response",
        "response": {"subtype": "success", "request_id": request["request_id"], "response": {}},
    }))
}

fn read(mut frame: Value) -> Option<InboxFrame> {
    match frame["type"].as_str()? {
        "user" => Some(InboxFrame::Prompt(UserPrompt {
            text: frame["message"]["content"].as_str()?.to_owned(),
            id: frame["uuid"].take(),
        })),
        "control_response" => Some(InboxFrame::Decision(frame["response"]["response"].clone())),
        "control_request" if frame["request"]["subtype"] == "interrupt" => {
            Some(InboxFrame::Interrupt)
        }
        _ => None,
    }
}
