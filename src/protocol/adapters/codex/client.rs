//! The requests that we make of Codex, and which of them still wait for a reply.

use serde_json::{Value, json};

use super::policy::ThreadPolicy;
use super::threads::{CodexThread, Said};
use crate::model::Object;
use crate::protocol::in_flight::InFlight;
use crate::protocol::out::Out;

/// A request of ours, with what its reply will need.
pub enum CodexCall {
    Initialize,
    StartThread,
    ResumeThread,
    ReadConfig(ThreadPolicy),
    StartTurn,
    SteerTurn(Steer),
    InterruptTurn,
}

/// Words that were sent to a turn in progress.
pub struct Steer {
    pub said: Said,
    pub turn: Value,
}

impl CodexCall {
    fn method(&self) -> &'static str {
        match self {
            Self::Initialize => "initialize",
            Self::StartThread => "thread/start",
            Self::ResumeThread => "thread/resume",
            Self::ReadConfig(_) => "config/read",
            Self::StartTurn => "turn/start",
            Self::SteerTurn(_) => "turn/steer",
            Self::InterruptTurn => "turn/interrupt",
        }
    }
}

#[derive(Default)]
pub struct CodexClient {
    last_id: u64,
    unanswered: InFlight<CodexCall>,
}

impl CodexClient {
    pub fn call(&mut self, call: CodexCall, params: Value, out: &mut Out) {
        self.last_id += 1;

        let id = Value::from(self.last_id);
        out.send(json!({"id": id, "method": call.method(), "params": params}));

        self.unanswered.insert(&id, call);
    }

    /// Starts a turn with `text`. `params` are its other fields.
    pub fn start_turn(
        &mut self,
        thread: &CodexThread,
        text: &str,
        mut params: Object,
        out: &mut Out,
    ) {
        params.insert("threadId".into(), thread.id().as_str().into());
        params.insert("input".into(), input_of(text));

        self.call(CodexCall::StartTurn, params.into(), out);
    }

    /// Adds `said` to the thread's turn, if it is running one.
    pub fn steer(&mut self, thread: &CodexThread, said: Said, out: &mut Out) {
        let Some(turn) = thread.turn_id().cloned() else {
            return;
        };

        let params = json!({
            "threadId": thread.id(),
            "expectedTurnId": turn,
            "input": input_of(&said.text),
        });

        self.call(CodexCall::SteerTurn(Steer { said, turn }), params, out);
    }

    /// Interrupts the thread's turn, if it is running one.
    pub fn interrupt(&mut self, thread: &CodexThread, out: &mut Out) {
        if let Some(turn) = thread.turn_id() {
            let params = json!({"threadId": thread.id(), "turnId": turn});

            self.call(CodexCall::InterruptTurn, params, out);
        }
    }

    /// Returns the request that a reply with this id answers.
    pub fn take_call(&mut self, id: &Value) -> Option<CodexCall> {
        self.unanswered.remove(id)
    }

    /// Whether a steer may yet be refused, and then have to start a turn.
    pub fn has_unanswered_steer(&self) -> bool {
        let mut calls = self.unanswered.items();

        calls.any(|call| matches!(call, CodexCall::SteerTurn(_)))
    }
}

pub fn initialize_params() -> Value {
    // Without the experimental fields, a command's approval hides the permissions that it adds.
    json!({
        "clientInfo": {"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {"experimentalApi": true},
    })
}

pub fn input_of(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}
