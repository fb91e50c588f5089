//! What comes out of an adapter.

use std::collections::BTreeSet;
use std::mem;

use serde_json::{Value, json};

use super::calls::listed_steps;
use super::outcome::fault_of;
use crate::api::UnsentLine;
use crate::model::{
    Amount, Body, Event, FACT_PREFIX, LiveNews, ModelError, Object, Outcome, Question, Spent,
    SpokenPiece, Step, ThreadId, Tokens, ToolServer, ToolServerState, limits, packed, words,
};

/// The start of a skipped line that is kept, to be masked and then shortened for show.
const SKIPPED_BYTES: usize = 8_192;
/// The kinds of refusal that a result names.
pub(super) const MOST_DENIED: usize = 100;
/// JSON-RPC's error code.
const METHOD_NOT_FOUND: i64 = -32_601;

/// The field of an event that holds a frame which we do not know.
const FRAME: &str = "frame";

/// What stands for the name of a tool that the agent never named.
pub const UNNAMED_TOOL: &str = "tool";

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
    /// A frame showed that the agent is working, though it made no event.
    pub is_at_work: bool,
    /// Pieces of messages, and commands' output, that have come ahead of their events.
    pub live: LiveNews,
    /// The sub-agent whose frame is being read.
    thread: Option<ThreadId>,
    /// The session that was last reported.
    session: String,
    /// What we have refused since the last result, without asking the operator.
    denied: BTreeSet<String>,
    /// Why the model's latest words could not be read, unless it has used a tool since.
    lost_answer: Option<String>,
}

/// A tool call that has finished.
pub(super) struct FinishedStep<'a> {
    pub tool: &'a str,
    pub input: Value,
    pub output: Value,
    pub ok: bool,
}

/// What only some protocols tell of a finished call. [`Step`] says what each field means.
#[derive(Default)]
pub(super) struct StepDetails {
    pub exit_code: Option<i64>,
    pub diff: Option<String>,
    pub was_streamed: bool,
}

impl Out {
    /// Returns the output of a reader that is no adapter.
    pub fn holding(events: Vec<Event>, skipped: Vec<UnsentLine>) -> Self {
        Self {
            events,
            skipped,
            ..Self::default()
        }
    }

    pub(super) fn event(&mut self, body: Body) {
        self.events.push(Event {
            thread: self.thread.clone(),
            ..body.into()
        });
    }

    /// Gives the events that follow, until the frame's end, to a sub-agent. `None` is the main agent.
    pub(super) fn enter_thread(&mut self, thread: Option<ThreadId>) {
        self.thread = thread;
    }

    /// Records that a frame which makes no event shows real work, as a streamed delta does and a
    /// ping does not.
    pub(super) fn at_work(&mut self) {
        self.is_at_work = true;
    }

    /// Reports the agent program's id for its session, if that is news.
    pub(super) fn session(&mut self, id: &str) {
        self.session_on_model(id, None);
    }

    /// The same, where the program also says which model the session uses.
    pub(super) fn session_on_model(&mut self, id: &str, model: Option<&str>) {
        if id.is_empty() || id.len() > limits::NAME || id == self.session {
            return;
        }

        self.session = id.into();
        self.event(Body::AgentSession {
            id: id.into(),
            model: model.map(|name| words::clip(name, limits::NAME)),
        });
    }

    /// Reports the state of one of the agent's MCP servers.
    pub(super) fn tool_server(&mut self, name: &str, state: ToolServerState, why: Option<String>) {
        self.event(Body::ToolServer(ToolServer {
            name: words::clip(name, limits::NAME),
            state,
            why,
        }));
    }

    /// Reports that something was refused without the operator being asked: at once as a failed
    /// step, and again in the next result.
    pub(super) fn deny(&mut self, what: &str) {
        let what = words::clip(what, limits::NAME);

        self.step(FinishedStep {
            tool: &what,
            input: Value::Null,
            output: "Denied without asking the operator.".into(),
            ok: false,
        });

        if self.denied.len() < MOST_DENIED {
            self.denied.insert(what);
        }
    }

    /// Tells the operator, as a failed step, that a note or a prompt never reached the model.
    pub(super) fn undelivered(&mut self, text: &str, why: &str) {
        self.step(FinishedStep {
            tool: "say",
            input: text.into(),
            output: format!("The model was never told this: {why}").into(),
            ok: false,
        });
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

    /// Records that a message begins. Pieces that no whole message has followed are given up.
    pub(super) fn begin_message(&mut self) {
        self.live.speak(SpokenPiece {
            thread: self.thread.clone(),
            text: String::new(),
            starts_over: true,
        });
    }

    /// Shows the next words of a message. [`Self::message`] is still owed all of it.
    pub(super) fn message_piece(&mut self, text: &str) {
        if !text.is_empty() {
            self.live.speak(SpokenPiece {
                thread: self.thread.clone(),
                text: text.into(),
                starts_over: false,
            });
        }
    }

    /// Passes whole lines of a running command's output to the tail.
    pub(super) fn printed(&mut self, command: &str, lines: String) {
        if !lines.is_empty() {
            self.live.print(command, lines);
        }
    }

    /// Reports the agent's whole plan, which is a list in its program's own spelling.
    pub(super) fn plan(&mut self, list: &Value) {
        self.at_work();
        self.event(Body::AgentPlan {
            steps: listed_steps(list),
        });
    }

    /// Reports what the agent said, unless it is blank.
    pub(super) fn message(&mut self, text: &str) {
        self.live.drop_spoken(self.thread.as_ref());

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
        self.detailed_step(step, StepDetails::default());
    }

    pub(super) fn detailed_step(&mut self, step: FinishedStep<'_>, details: StepDetails) {
        self.lost_answer = None;
        self.event(Body::Step(Step {
            tool: step.tool.into(),
            input: step.input,
            output: step.output,
            ok: Some(step.ok),
            exit_code: details.exit_code,
            diff: details.diff,
            was_streamed: details.was_streamed,
        }));
    }

    /// Reports dollars, after the tokens that they pay for.
    pub(super) fn dollars(&mut self, amount: Amount) {
        self.event(Body::Spend(Spent {
            amount,
            unit: "usd".into(),
            ..Spent::default()
        }));
    }

    /// Reports tokens spent, unless there are none.
    pub(super) fn tokens(&mut self, tokens: impl Into<Tokens>, model: Option<&str>) {
        if let Some(spent) = spent_tokens(tokens.into(), model) {
            self.event(Body::Spend(spent));
        }
    }

    /// Reports a guess at tokens. The run's next exact count replaces every guess before it.
    pub(super) fn estimated_tokens(&mut self, tokens: impl Into<Tokens>, model: Option<&str>) {
        if let Some(mut spent) = spent_tokens(tokens.into(), model) {
            spent.estimated = true;
            self.event(Body::Spend(spent));
        }
    }

    /// Reports that the model refused a request, and the agent is retrying.
    pub(super) fn retrying(&mut self, error: ModelError) {
        self.event(Body::ModelError(error));
    }

    /// Reports a retry whose error has no type: only words, and perhaps an HTTP status.
    pub(super) fn model_error(&mut self, text: &str, status: Option<u64>) {
        self.retrying(ModelError {
            text: text.into(),
            fault: fault_of(text, status),
            retry_after: None,
        });
    }

    /// Records that words of the model's could not be read. If they were its last, its run fails.
    pub(super) fn lose_answer(&mut self, why: &str) {
        self.lost_answer = Some(why.to_owned());
    }

    /// Reports that the run's work is over, sub-agents' included.
    pub(super) fn result(&mut self, mut outcome: Outcome) {
        if let Some(why) = self.lost_answer.take()
            && outcome.ok
        {
            outcome.ok = false;
            outcome.summary = Some(format!("its answer could not be read: {why}"));
            outcome.output = Value::Null;
        }

        let mut denied = mem::take(&mut self.denied);
        denied.extend(outcome.denied);
        outcome.denied = denied.into_iter().collect();

        self.live.spoken.clear();
        self.events.push(Body::Result(Box::new(outcome)).into());
    }

    /// Keeps and shows a frame that we do not know. One that has no kind is only noise.
    pub(super) fn unknown(&mut self, kind: &str, frame: &Value) {
        if kind.is_empty() {
            self.noise(packed::text(frame));
            return;
        }

        // In the log, it must not pass for one of the supervisor's facts.
        let kind = kind.replace(FACT_PREFIX, "dogwatch_");
        let mut extra = Object::new();
        extra.insert(FRAME.into(), frame.clone());

        self.events.push(Event {
            extra,
            thread: self.thread.clone(),
            ..Body::Other { kind }.into()
        });
    }

    /// Refuses a JSON-RPC request that we do not know, so that the agent does not wait on it.
    pub(super) fn refuse_rpc(&mut self, request: &Value) {
        let method = request["method"].as_str().unwrap_or("request");

        self.decline_rpc(request);
        self.unknown(&format!("unsupported {method}"), request);
        self.deny(method);
    }

    /// Answers a JSON-RPC request as unsupported, where the agent loses nothing by that.
    pub(super) fn decline_rpc(&mut self, request: &Value) {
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
    }
}

/// Whether an event only keeps a frame for the log, and that frame tells of no error.
pub fn is_routine_frame(event: &Event) -> bool {
    let Body::Other { kind } = &event.body else {
        return false;
    };

    let frame = event.extra.get(FRAME).filter(|frame| frame.is_object());
    let Some(frame) = frame else {
        return false;
    };

    let is_error = kind.to_lowercase().contains("error") || frame["success"] == false;

    event.extra.len() == 1 && !is_error
}

/// The spend of these tokens, unless there are none.
pub(super) fn spent_tokens(tokens: Tokens, model: Option<&str>) -> Option<Spent> {
    if tokens.total() == 0 {
        return None;
    }

    let model = model.filter(|name| !name.is_empty());

    Some(Spent {
        amount: Amount::count(tokens.total()),
        unit: "tokens".into(),
        tokens: Some(tokens),
        model: model.map(|name| words::clip(name, limits::NAME)),
        ..Spent::default()
    })
}
