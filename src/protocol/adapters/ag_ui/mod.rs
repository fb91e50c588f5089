//! AG-UI: each send is a POST that starts a run, and a pause ends that run.

mod interrupt;

use std::mem;

use serde_json::{Value, json};

use self::interrupt::{Interrupt, resume_fields};
use crate::model::{Answer, Outcome, Protocol, lenient, limits};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text, overlay};
use crate::protocol::out::{FinishedStep, Out, UNNAMED_TOOL};
use crate::protocol::outcome::{failure, interrupted, success, with_wait};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::tokens::InclusiveTokens;

pub const SPEC: Spec = Spec {
    name: Protocol::AgUi,
    reached_by: ReachedBy::Url,
    support_file: None,
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: true,
    owes_result: true,
    spend: SpendUnits::Tokens,
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

/// Events that say nothing that we show.
const IGNORED: &[&str] = &[
    "RAW",
    "STATE_SNAPSHOT",
    "STATE_DELTA",
    "TEXT_MESSAGE_START",
    "TOOL_CALL_END",
];

#[derive(Default)]
struct AgUi {
    thread_id: String,
    runs_started: u64,
    is_response_open: bool,
    /// The thread's messages, which each new turn sends back.
    history: Vec<Value>,
    /// Announced in the older way during this run. They open when it finishes.
    announced: Vec<Interrupt>,
    open: Vec<Interrupt>,
    /// A run cannot be steered, so this waits for the next.
    unsaid: Vec<String>,
    /// The text so far of each message that is being streamed.
    partial_messages: InFlight<String>,
    calls: InFlight<StreamedCall>,
    last_message: String,
}

/// A tool call that has no result yet.
struct StreamedCall {
    tool: String,
    /// JSON, as far as it has been streamed.
    arguments: String,
}

impl StreamedCall {
    fn new(tool: &str) -> Self {
        Self {
            tool: tool.into(),
            arguments: String::new(),
        }
    }
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    Box::new(AgUi {
        thread_id: format!("dogwatch-{}", setup.nonce),
        ..AgUi::default()
    })
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    line.kind() == Some("RUN_FINISHED") && line.value_at(&["outcome", "type"]) == Some("interrupt")
}

impl Adapter for AgUi {
    /// There is no connection until something is said.
    fn start(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "RUN_STARTED" => self.run_started(out),
            "RUN_FINISHED" => self.run_finished(&frame, out),
            "RUN_ERROR" => self.run_failed(&frame, out),
            "CUSTOM" if frame["name"] == "on_interrupt" => self.announce(&frame, out),
            "STEP_STARTED" => out.step_started(step_name(&frame), &Value::Null),
            "STEP_FINISHED" => out.step(FinishedStep {
                tool: step_name(&frame),
                input: Value::Null,
                output: Value::Null,
                ok: true,
            }),
            "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" => self.add_chunk(&frame),
            "TEXT_MESSAGE_END" => {
                let id = &frame["messageId"];

                if let Some(text) = self.partial_messages.remove(id) {
                    self.finish_message(id, &text, out);
                }
            }
            "MESSAGES_SNAPSHOT" => self.replace_history(frame["messages"].items(), out),
            "TOOL_CALL_START" => {
                let call = StreamedCall::new(frame["toolCallName"].text());

                self.calls.insert(&frame["toolCallId"], call);
            }
            "TOOL_CALL_ARGS" => {
                if let Some(call) = self.calls.get_mut(&frame["toolCallId"]) {
                    append(&mut call.arguments, frame["delta"].text());
                }
            }
            "TOOL_CALL_RESULT" => self.tool_ended(&frame, out),
            kind if is_ignored(kind) => {}
            other => out.unknown(other, &frame),
        }
    }

    /// Records the answer, and posts it with the last: one resume must answer every open interrupt.
    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let mut unanswered = self.open.iter_mut().filter(|open| !open.is_answered());
        let Some(interrupt) = unanswered.find(|open| open.token() == token) else {
            return;
        };

        interrupt.record_answer(answer);

        if !answer.resumes() {
            let cancel = interrupt.describe_cancel();

            out.message(&format!(
                "Cancel sends {cancel}. It does not stop the agent, which decides what follows."
            ));
        }

        if self.open.iter().all(Interrupt::is_answered) {
            self.resume(out);
        }
    }

    /// Sends nothing for an interrupt that has passed a deadline of its own.
    ///
    /// The server would accept a late answer, so we are the ones who must not send it.
    fn expire(&mut self, token: &Value, cancel: &Answer, out: &mut Out) {
        let has_deadline = self
            .open
            .iter()
            .any(|open| open.token() == token && open.has_deadline());

        if !has_deadline {
            self.answer(token, cancel, out);
            return;
        }

        self.withdraw_all(out);
        out.result(failure(
            "an interrupt expired unanswered; nothing was sent, and the thread is still paused",
            None,
        ));
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.send_unsaid(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        let summary = if self.is_response_open {
            "stopped listening; the server may still finish the run"
        } else {
            "stopped; the thread stays paused"
        };

        self.is_response_open = false;
        self.withdraw_all(out);

        out.result(Outcome {
            summary: Some(summary.into()),
            ..interrupted()
        });
    }

    fn end(&mut self, out: &mut Out) {
        if !self.is_response_open {
            return;
        }

        self.is_response_open = false;
        self.announced.clear();

        out.result(failure(
            "outcome unknown: the response ended before the run did. Nothing was sent again",
            None,
        ));
    }
}

impl AgUi {
    /// Starts a run, whose input is empty but for `fields`.
    fn post(&mut self, fields: &Value, out: &mut Out) {
        self.runs_started += 1;
        self.is_response_open = true;

        let mut input = json!({
            "threadId": self.thread_id,
            "runId": format!("{}-{}", self.thread_id, self.runs_started),
            "messages": [],
            "state": {},
            "tools": [],
            "context": [],
            "forwardedProps": {},
        });
        overlay(&mut input, fields);

        out.send(input);
    }

    /// Starts a run with what has been said, as soon as the thread can take one.
    fn send_unsaid(&mut self, out: &mut Out) {
        if self.unsaid.is_empty() || self.is_response_open || !self.open.is_empty() {
            return;
        }

        let id = format!("{}-message-{}", self.thread_id, self.runs_started);
        let content = mem::take(&mut self.unsaid).join("\n");
        let message = json!({"id": id, "role": "user", "content": content});

        self.history.push(message);
        self.post(&json!({"messages": self.history}), out);
    }

    /// Starts the run that carries the answers to all open interrupts.
    fn resume(&mut self, out: &mut Out) {
        let answered = mem::take(&mut self.open);

        self.post(&resume_fields(&answered), out);

        for interrupt in &answered {
            out.settle(interrupt.token());
        }
    }

    fn run_started(&mut self, out: &mut Out) {
        self.is_response_open = true;

        // In a log of someone else's runs, a new run means that the open interrupts were answered.
        self.withdraw_all(out);
    }

    fn run_finished(&mut self, frame: &Value, out: &mut Out) {
        let outcome = &frame["outcome"];

        self.end_run(frame, out);
        self.open_interrupts(outcome["interrupts"].items(), out);

        if !self.open.is_empty() {
            return;
        }

        if outcome["type"] == "cancelled" {
            out.result(interrupted());
        } else if self.unsaid.is_empty() {
            out.result(success(&mem::take(&mut self.last_message)));
        } else {
            self.send_unsaid(out);
        }
    }

    fn run_failed(&mut self, frame: &Value, out: &mut Out) {
        self.end_run(frame, out);
        self.announced.clear();

        let status = lenient::prose(&frame["code"]).parse().ok();
        let outcome = failure(frame["message"].text(), status);

        out.result(with_wait(outcome, &frame["retryAfter"]));
    }

    /// Reports the messages that a run has left unfinished, and its tokens.
    fn end_run(&mut self, frame: &Value, out: &mut Out) {
        self.is_response_open = false;

        for message in self.partial_messages.take_all() {
            self.finish_message(&message.id, &message.item, out);
        }

        for usage in frame["usage"].items() {
            out.tokens(
                InclusiveTokens {
                    input: usage["inputTokens"].count(),
                    cached: usage["cachedInputTokens"].count(),
                    output: usage["outputTokens"].count(),
                },
                None,
            );
        }
    }

    fn announce(&mut self, event: &Value, out: &mut Out) {
        let number = self.announced.len();

        if number < limits::OPEN_PAUSES_PER_AGENT {
            self.announced.push(Interrupt::legacy(event, number));
        } else {
            out.unknown("CUSTOM", event);
        }
    }

    /// Raises a pause for each of a run's `standard` interrupts, or else for each announced one.
    fn open_interrupts(&mut self, standard: &[Value], out: &mut Out) {
        let announced = mem::take(&mut self.announced);

        self.open = if standard.is_empty() {
            announced
        } else {
            standard.iter().map(Interrupt::standard).collect()
        };

        for interrupt in &self.open {
            out.pause(interrupt.question());
        }
    }

    fn withdraw_all(&mut self, out: &mut Out) {
        for interrupt in self.open.drain(..) {
            out.withdraw(interrupt.token());
        }
    }

    fn add_chunk(&mut self, frame: &Value) {
        let id = &frame["messageId"];
        let chunk = frame["delta"].text();

        match self.partial_messages.get_mut(id) {
            Some(text) => append(text, chunk),
            None => self.partial_messages.insert(id, chunk.into()),
        }
    }

    fn finish_message(&mut self, id: &Value, text: &str, out: &mut Out) {
        let message = json!({"id": id, "role": "assistant", "content": text});

        self.report_if_new(&message, out);
        self.history.push(message);
    }

    fn replace_history(&mut self, messages: &[Value], out: &mut Out) {
        for message in messages {
            self.report_if_new(message, out);
        }

        self.history = messages.to_vec();
    }

    /// Reports a message of the agent's that the history does not hold.
    fn report_if_new(&mut self, message: &Value, out: &mut Out) {
        if message["role"] != "assistant" {
            return;
        }

        let id = &message["id"];
        let is_known = self.history.iter().any(|known| known["id"] == *id);

        if !is_known {
            self.last_message = content_text(&message["content"]);
            out.message(&self.last_message);
        }
    }

    fn tool_ended(&mut self, frame: &Value, out: &mut Out) {
        let call = self.calls.remove(&frame["toolCallId"]);
        let call = call.unwrap_or_else(|| StreamedCall::new(UNNAMED_TOOL));

        out.step(FinishedStep {
            tool: &call.tool,
            input: call.arguments.into(),
            output: frame["content"].clone(),
            ok: true,
        });
    }
}

fn step_name(frame: &Value) -> &str {
    frame["stepName"].as_str().unwrap_or("step")
}

fn is_ignored(kind: &str) -> bool {
    IGNORED.contains(&kind) || kind.starts_with("REASONING") || kind.starts_with("THINKING")
}

/// Adds a chunk to streamed text, unless that is already as long as a frame may be.
fn append(text: &mut String, chunk: &str) {
    if text.len() < limits::DEFAULT_MAX_FRAME {
        text.push_str(chunk);
    }
}
