//! AG-UI: each send is a POST that starts a run, and a pause ends that run.

mod interrupt;

use serde_json::{Value, json};

use self::interrupt::Interrupt;
use crate::model::Protocol;
use crate::model::{Answer, lenient, limits};
use crate::protocol::out::{failure, inclusive_tokens, interrupted, success};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};
use crate::protocol::{Adapter, Loose, Out, Pending, Setup, content_text};

pub const SPEC: Spec = Spec {
    name: Protocol::AgUi,
    reached_by: ReachedBy::Url,
    support_file: None,
    dialogue: Dialogue::TakesTurns,
    accepts_edits: true,
    owes_result: true,
    spend: SpendUnits::Fixed(&["tokens"]),
    framing: Framing::Json {
        new_adapter: |setup| Box::new(AgUi::new(setup)),
        is_pause: |line| {
            line.kind() == Some("RUN_FINISHED")
                && line.value_at(&["outcome", "type"]) == Some("interrupt")
        },
    },
};

const QUIET: &[&str] = &[
    "RAW",
    "STATE_SNAPSHOT",
    "STATE_DELTA",
    "TEXT_MESSAGE_START",
    "TOOL_CALL_END",
];

#[derive(Default)]
pub struct AgUi {
    thread: String,
    runs: u64,
    /// A response is open.
    running: bool,
    /// The thread's messages, which each new turn sends back.
    history: Vec<Value>,
    /// Announced in the older way during this run.
    announced: Vec<Interrupt>,
    open: Vec<Interrupt>,
    unsaid: Vec<String>,
    streamed: Pending<String>,
    calls: Pending<(String, String)>,
    last_message: String,
}

impl AgUi {
    pub fn new(setup: Setup) -> Self {
        Self {
            thread: format!("dogwatch-{}", setup.nonce),
            ..Self::default()
        }
    }

    fn post(&mut self, fields: Value, out: &mut Out) {
        self.runs += 1;
        self.running = true;
        let mut input = json!({
            "threadId": self.thread, "runId": format!("{}-{}", self.thread, self.runs),
            "messages": [], "state": {}, "tools": [], "context": [], "forwardedProps": {},
        });
        for (key, value) in fields.as_object().into_iter().flatten() {
            input[key] = value.clone();
        }
        out.send(input);
    }

    fn speak(&mut self, out: &mut Out) {
        if !self.unsaid.is_empty() && !self.running && self.open.is_empty() {
            let id = format!("{}-message-{}", self.thread, self.runs);
            self.history.push(
                json!({"id": id, "role": "user", "content": std::mem::take(&mut self.unsaid).join("\n")}),
            );
            self.post(json!({"messages": self.history}), out);
        }
    }

    fn heard(&mut self, message: &Value, out: &mut Out) {
        if message["role"] == "assistant"
            && !self
                .history
                .iter()
                .any(|known| known["id"] == message["id"])
        {
            self.last_message = content_text(&message["content"]);
            out.message(&self.last_message);
        }
    }

    fn end_message(&mut self, id: &Value, text: &str, out: &mut Out) {
        let message = json!({"id": id, "role": "assistant", "content": text});
        self.heard(&message, out);
        self.history.push(message);
    }

    fn end_run(&mut self, frame: &Value, out: &mut Out) {
        self.running = false;
        for (id, text) in &self.streamed.drain() {
            self.end_message(id, text, out);
        }
        for usage in frame["usage"].items() {
            out.tokens(inclusive_tokens(
                usage["inputTokens"].count(),
                usage["cachedInputTokens"].count(),
                usage["outputTokens"].count(),
            ));
        }
    }

    fn finished(&mut self, frame: &Value, out: &mut Out) {
        self.end_run(frame, out);
        let announced = std::mem::take(&mut self.announced);
        let standard: Vec<_> = frame["outcome"]["interrupts"]
            .items()
            .iter()
            .map(Interrupt::standard)
            .collect();
        self.open = if standard.is_empty() {
            announced
        } else {
            standard
        };
        for interrupt in &self.open {
            out.pause(interrupt.question());
        }
        match frame["outcome"]["type"].text() {
            _ if !self.open.is_empty() => {}
            "cancelled" => out.result(interrupted()),
            _ if !self.unsaid.is_empty() => self.speak(out),
            _ => out.result(success(&std::mem::take(&mut self.last_message))),
        }
    }

    fn withdraw_all(&mut self, out: &mut Out) {
        for interrupt in self.open.drain(..) {
            out.withdraw(&interrupt.token);
        }
    }
}

fn append(text: &mut String, delta: &Value) {
    if text.len() < limits::DEFAULT_MAX_FRAME {
        text.push_str(delta.text());
    }
}

impl Adapter for AgUi {
    fn start(&mut self, _out: &mut Out) {}

    fn frame(&mut self, frame: Value, out: &mut Out) {
        let (message, call) = (&frame["messageId"], &frame["toolCallId"]);
        match frame["type"].text() {
            // In a log of someone else's runs, a new run means that the open interrupts were answered.
            "RUN_STARTED" => {
                self.running = true;
                self.withdraw_all(out);
            }
            "RUN_FINISHED" => self.finished(&frame, out),
            "RUN_ERROR" => {
                self.end_run(&frame, out);
                self.announced.clear();
                out.result(failure(
                    frame["message"].text(),
                    lenient::prose(&frame["code"]).parse().ok(),
                ));
            }
            "CUSTOM"
                if frame["name"] == "on_interrupt"
                    && self.announced.len() < limits::OPEN_PAUSES_PER_AGENT =>
            {
                self.announced
                    .push(Interrupt::legacy(&frame, self.announced.len()));
            }
            "STEP_STARTED" => {
                out.step_started(frame["stepName"].as_str().unwrap_or("step"), &Value::Null)
            }
            "STEP_FINISHED" => out.step(
                frame["stepName"].as_str().unwrap_or("step"),
                Value::Null,
                Value::Null,
                true,
            ),
            "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" => match self.streamed.get(message) {
                Some(text) => append(text, &frame["delta"]),
                None => self.streamed.insert(message, frame["delta"].text().into()),
            },
            "TEXT_MESSAGE_END" => {
                if let Some(text) = &self.streamed.remove(message) {
                    self.end_message(message, text, out);
                }
            }
            "MESSAGES_SNAPSHOT" => {
                for message in frame["messages"].items().iter() {
                    self.heard(message, out);
                }
                self.history = frame["messages"].items().to_vec();
            }
            "TOOL_CALL_START" => self
                .calls
                .insert(call, (frame["toolCallName"].text().into(), String::new())),
            "TOOL_CALL_ARGS" => {
                if let Some((_, input)) = self.calls.get(call) {
                    append(input, &frame["delta"]);
                }
            }
            "TOOL_CALL_RESULT" => {
                let (tool, input) = self
                    .calls
                    .remove(call)
                    .unwrap_or(("tool".into(), String::new()));
                out.step(&tool, input.into(), frame["content"].clone(), true);
            }
            kind if QUIET.contains(&kind)
                || kind.starts_with("REASONING")
                || kind.starts_with("THINKING") => {}
            other => out.unknown(other, &frame),
        }
    }

    /// One resume must answer every open interrupt, so it waits for the last answer.
    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let Some(interrupt) = self
            .open
            .iter_mut()
            .find(|it| it.token == *token && it.answer.is_none())
        else {
            return;
        };
        interrupt.answer = Some(answer.clone());
        if !answer.resumes() {
            out.message(&format!(
                "Cancel sends {}. It does not stop the agent, which decides what follows.",
                interrupt.cancel_in_words()
            ));
        }
        if self.open.iter().all(|interrupt| interrupt.answer.is_some()) {
            let answered = std::mem::take(&mut self.open);
            self.post(interrupt::resume(&answered), out);
            for interrupt in &answered {
                out.settle(&interrupt.token);
            }
        }
    }

    /// The server would accept a late answer, so we are the ones who must not send it.
    fn expire(&mut self, token: &Value, cancel: &Answer, out: &mut Out) {
        if !self
            .open
            .iter()
            .any(|it| it.token == *token && it.has_deadline())
        {
            return self.answer(token, cancel, out);
        }
        self.withdraw_all(out);
        out.result(failure(
            "an interrupt expired unanswered; nothing was sent, and the thread is still paused",
            None,
        ));
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.speak(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        let was_running = std::mem::take(&mut self.running);
        self.withdraw_all(out);
        let what = if was_running {
            "stopped listening; the server may still finish the run"
        } else {
            "stopped; the thread stays paused"
        };
        out.result(crate::model::Outcome {
            summary: Some(what.into()),
            ..interrupted()
        });
    }

    fn end(&mut self, out: &mut Out) {
        if std::mem::take(&mut self.running) {
            self.announced.clear();
            out.result(failure(
                "outcome unknown: the response ended before the run did. Nothing was sent again",
                None,
            ));
        }
    }
}
