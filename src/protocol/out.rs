//! What comes out of an adapter.

use serde_json::{Value, json};

use super::outcome::fault_of;
use crate::api::UnsentLine;
use crate::model::{
    Amount, Body, Event, FACT_PREFIX, Object, Outcome, Question, Spent, Step, Tokens, words,
};

/// The start of a skipped line that is kept, to be masked and then shortened for show.
const SKIPPED_BYTES: usize = 8_192;
/// JSON-RPC's error code.
const METHOD_NOT_FOUND: i64 = -32_601;

/// What stands for the name of a tool that the agent never named.
pub(super) const UNNAMED_TOOL: &str = "tool";

/// Everything that a conversation has produced, and its caller has not taken yet.
#[derive(Debug, Default)]
pub struct Out {
    pub events: Vec<Event>,
    /// Lines that are not frames, for the tail.
    pub noise: Vec<Vec<u8>>,
    /// Lines that could not be used.
    pub skipped: Vec<UnsentLine>,
    /// Frames for the agent.
    pub sends: Vec<Value>,
    /// The resume tokens of the pauses whose answers are among `sends`.
    pub settled: Vec<Value>,
}

/// A tool call that has finished.
pub(super) struct FinishedStep<'a> {
    pub tool: &'a str,
    pub input: Value,
    pub output: Value,
    pub ok: bool,
}

impl Out {
    pub(super) fn event(&mut self, body: Body) {
        self.events.push(body.into());
    }

    /// Passes a line to the tail.
    pub(super) fn noise(&mut self, line: impl Into<Vec<u8>>) {
        self.noise.push(line.into());
    }

    pub(super) fn send(&mut self, frame: Value) {
        self.sends.push(frame);
    }

    /// Records that the answer to this pause is among the frames to send.
    pub(super) fn settle(&mut self, token: &Value) {
        self.settled.push(token.clone());
    }

    /// Reports a line that could not be used.
    pub(super) fn skip(&mut self, why: impl Into<String>, line: &str) {
        self.skipped.push(UnsentLine {
            why: why.into(),
            start: words::clip(line, SKIPPED_BYTES),
        });
    }

    /// Reports that the frame being read cannot be used. [`Self::quote_skips_since`] adds its line.
    pub(super) fn skip_frame(&mut self, why: String) {
        self.skip(why, "");
    }

    /// Quotes `line` in every skip after the first `count`.
    ///
    /// An adapter has taken its frame apart by the time it finds a fault, so it cannot quote it.
    pub(super) fn quote_skips_since(&mut self, count: usize, line: &str) {
        for skipped in &mut self.skipped[count..] {
            skipped.start = words::clip(line, SKIPPED_BYTES);
        }
    }

    /// Reports what the agent said, unless it is blank.
    pub(super) fn message(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.event(Body::Message { text: text.into() });
        }
    }

    pub(super) fn pause(&mut self, question: Question) {
        self.event(Body::Pause(Box::new(question)));
    }

    /// Reports that a pause no longer needs an answer.
    pub(super) fn withdraw(&mut self, token: &Value) {
        self.event(Body::PauseClosed {
            resume_token: token.clone(),
        });
    }

    pub(super) fn step_started(&mut self, tool: &str, input: &Value) {
        self.event(Body::StepStarted(Step {
            tool: tool.into(),
            input: input.clone(),
            ..Step::default()
        }));
    }

    pub(super) fn step(&mut self, step: FinishedStep<'_>) {
        self.event(Body::Step(Step {
            tool: step.tool.into(),
            input: step.input,
            output: step.output,
            ok: Some(step.ok),
        }));
    }

    pub(super) fn dollars(&mut self, amount: Amount) {
        self.event(Body::Spend(Spent {
            amount,
            unit: "usd".into(),
            tokens: None,
        }));
    }

    /// Reports tokens spent, unless there are none.
    pub(super) fn tokens(&mut self, tokens: impl Into<Tokens>) {
        let tokens: Tokens = tokens.into();

        if tokens.total() == 0 {
            return;
        }

        self.event(Body::Spend(Spent {
            amount: Amount::count(tokens.total()),
            unit: "tokens".into(),
            tokens: Some(tokens),
        }));
    }

    /// Reports that the model refused a request, with this HTTP status, and the agent is retrying.
    pub(super) fn model_error(&mut self, text: &str, status: Option<u64>) {
        self.event(Body::ModelError {
            text: text.into(),
            fault: fault_of(text, status),
        });
    }

    pub(super) fn result(&mut self, outcome: Outcome) {
        self.event(Body::Result(Box::new(outcome)));
    }

    /// Keeps and shows a frame that we do not know. One that has no kind is only noise.
    pub(super) fn unknown(&mut self, kind: &str, frame: &Value) {
        if kind.is_empty() {
            self.noise(frame.to_string());
            return;
        }

        // In the log, it must not pass for one of the supervisor's facts.
        let kind = kind.replace(FACT_PREFIX, "dogwatch_");
        let mut extra = Object::new();
        extra.insert("frame".into(), frame.clone());

        self.events.push(Event {
            extra,
            ..Body::Other { kind }.into()
        });
    }

    /// Refuses a JSON-RPC request that we do not know, so that the agent does not wait on it.
    pub(super) fn refuse_rpc(&mut self, request: &Value) {
        let method = request["method"].as_str().unwrap_or("request");
        let message = format!("dogwatch does not support {method}");

        let mut reply = json!({
            "id": request["id"],
            "error": {"code": METHOD_NOT_FOUND, "message": message},
        });
        if let Some(version) = request.get("jsonrpc") {
            reply["jsonrpc"] = version.clone();
        }

        self.send(reply);
        self.unknown(&format!("unsupported {method}"), request);
    }
}
