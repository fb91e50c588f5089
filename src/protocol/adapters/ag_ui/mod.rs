//! AG-UI: each send is a POST that starts a run, and a pause ends that run.

mod history;
mod interrupt;
mod state;
#[cfg(test)]
mod tests;
mod thread;
mod transcript;

use std::mem;

use serde_json::{Value, json};

use self::interrupt::{Interrupt, resume_fields};
use self::state::SharedState;
use self::thread::thread_of;
use self::transcript::Transcript;
use crate::model::{Answer, Outcome, Protocol, Tokens, lenient, limits, words};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, overlay};
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::{failure, failure_of, fault_of, interrupted, success, with_wait};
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
    sessions: None,
    framing: Framing::Json {
        new_adapter,
        is_pause,
    },
};

/// Events that we pass over. None is a sign of work, since a server may repeat any of them while it hangs.
const PASSED_OVER: &[&str] = &[
    // Another framework's own event, which the server also sends translated.
    "RAW",
    // Progress for a client's widgets. It is no part of the conversation.
    "ACTIVITY_SNAPSHOT",
    "ACTIVITY_DELTA",
];

/// Of the calls that one run leaves to us, this many are refused by name.
const MOST_REFUSED: usize = 500;

/// What stands for the name of a sub-agent that was never announced.
const UNNAMED_SUB_AGENT: &str = "sub-agent";

#[derive(Default)]
struct AgUi {
    thread_id: String,
    /// It stays 0 while we only watch another client's runs.
    runs_started: u64,
    is_response_open: bool,
    transcript: Transcript,
    state: SharedState,
    /// The names of the sub-agents at work.
    sub_agents: InFlight<String>,
    /// Announced in the older way during this run. They open when it finishes.
    announced: Vec<Interrupt>,
    open: Vec<Interrupt>,
    /// A run cannot be steered, so this waits for the next.
    unsaid: Vec<String>,
}

fn new_adapter(setup: Setup) -> Box<dyn Adapter> {
    let thread_id = format!("dogwatch-{}", setup.nonce);

    Box::new(AgUi {
        transcript: Transcript::new(&thread_id),
        thread_id,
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
        out.enter_thread(thread_of(&frame));

        match frame["type"].text() {
            "RUN_STARTED" => self.run_started(&frame, out),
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
            "SUBAGENT_STARTED" => self.sub_agent_started(&frame, out),
            "SUBAGENT_FINISHED" | "SUBAGENT_ERROR" => self.sub_agent_ended(&frame, out),

            "TEXT_MESSAGE_START" => self.transcript.start_message(&frame, out),
            "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK" => {
                self.transcript.continue_message(&frame, out)
            }
            "TEXT_MESSAGE_END" => self.transcript.end_message(&frame, out),
            "MESSAGES_SNAPSHOT" => self.transcript.replace_messages(&frame["messages"], out),

            "TOOL_CALL_START" => self.transcript.start_call(&frame, out),
            "TOOL_CALL_CHUNK" => self.transcript.add_call_chunk(&frame, out),
            "TOOL_CALL_ARGS" => self.transcript.add_arguments(&frame, out),
            "TOOL_CALL_END" => self.transcript.end_call(&frame, out),
            "TOOL_CALL_RESULT" => self.transcript.add_result(&frame, out),

            "STATE_SNAPSHOT" => self.state.replace(&frame["snapshot"]),
            "STATE_DELTA" => {
                if let Err(why) = self.state.apply(&frame["delta"]) {
                    out.skip_frame(format!("a STATE_DELTA was left out, because {why}"));
                }
            }

            // The model's thoughts are not kept. THINKING is their older name.
            kind if kind.starts_with("REASONING") || kind.starts_with("THINKING") => {
                if !frame["delta"].text().is_empty() {
                    out.at_work();
                }
            }
            kind if PASSED_OVER.contains(&kind) => {}
            other => out.unknown(other, &frame),
        }

        self.transcript.trim(out);
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        let is_answered_by_note =
            |open: &Interrupt| open.token() == token && open.sends_note(answer);

        if let Some(note) = &answer.note
            && !self.open.iter().any(is_answered_by_note)
        {
            out.undelivered(note, "this interrupt's answer has no place for a note");
        }

        self.record_answer(token, answer, out);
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
            self.record_answer(token, cancel, out);
            return;
        }

        let why =
            "an interrupt expired unanswered; nothing was sent, and the thread is still paused";

        self.withdraw_all(out);
        self.end_work(failure_of(why, None), out);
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

        let outcome = Outcome {
            summary: Some(summary.into()),
            ..interrupted()
        };
        self.end_work(outcome, out);
    }

    fn end(&mut self, out: &mut Out) {
        if !self.is_response_open {
            return;
        }

        self.is_response_open = false;
        self.announced.clear();
        self.transcript.end_run(out);

        let why = "outcome unknown: the response ended before the run did. Nothing was sent again";
        self.end_work(failure(why, None), out);
    }
}

impl AgUi {
    /// Starts a run with the thread's messages and state, and with `fields`.
    fn post(&mut self, fields: &Value, out: &mut Out) {
        self.runs_started += 1;
        self.is_response_open = true;
        self.transcript.begin_run();

        let mut input = json!({
            "threadId": self.thread_id,
            "runId": format!("{}-{}", self.thread_id, self.runs_started),
            "messages": self.transcript.history().messages(),
            "state": self.state.value(),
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

        self.transcript
            .add_prompt(&mem::take(&mut self.unsaid).join("\n"));
        self.post(&json!({}), out);
    }

    /// Records an answer, and posts it with the last: one resume must answer every open interrupt.
    fn record_answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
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

    /// Starts the run that carries the answers to all open interrupts.
    fn resume(&mut self, out: &mut Out) {
        let answered = mem::take(&mut self.open);

        self.post(&resume_fields(&answered), out);

        for interrupt in &answered {
            out.settle(interrupt.token());
        }
    }

    fn run_started(&mut self, frame: &Value, out: &mut Out) {
        self.is_response_open = true;
        self.transcript.begin_run();
        out.session(frame["threadId"].text());

        // In a log of someone else's runs, a new run means that the open interrupts were answered.
        self.withdraw_all(out);
    }

    fn run_finished(&mut self, frame: &Value, out: &mut Out) {
        let outcome = &frame["outcome"];

        self.end_run(frame, out);
        self.open_interrupts(frame, out);

        if !self.open.is_empty() {
            return;
        }

        match outcome["type"].as_str().or(outcome.as_str()) {
            None | Some("success") => self.run_succeeded(frame, out),
            Some("cancelled") => self.end_work(interrupted(), out),
            Some("interrupt") => {
                let why = "the run paused, and named no interrupt to answer";

                self.end_work(failure_of(why, None), out);
            }
            Some(_) => {
                let why = format!("outcome unknown: the run ended with {outcome}");

                self.end_work(failure_of(&why, None), out);
            }
        }
    }

    /// Ends a run that the server calls a success. It may have stopped for tools that its client is to run.
    fn run_succeeded(&mut self, frame: &Value, out: &mut Out) {
        let pending = frame["outcome"]["pendingToolCallIds"].items();
        let is_ours = self.runs_started > 0;

        // Another client runs its own tools, and then goes on.
        if !is_ours && !pending.is_empty() {
            return;
        }

        let mut left_to_us = pending.to_vec();
        if is_ours && pending.is_empty() {
            left_to_us = self.transcript.take_unanswered_calls();
        }

        let refuse = |id: &Value| self.transcript.refuse_call(id, out);
        let tools: Vec<String> = left_to_us.iter().take(MOST_REFUSED).map(refuse).collect();

        if !self.unsaid.is_empty() {
            return self.send_unsaid(out);
        }

        let outcome = if pending.is_empty() {
            success_with(&self.transcript.take_last_message(), &frame["result"])
        } else {
            let tools = tools.join(", ");
            let why =
                format!("it stopped for its client to run {tools}, and dogwatch runs no tools");

            failure_of(&why, None)
        };

        self.end_work(outcome, out);
    }

    fn run_failed(&mut self, frame: &Value, out: &mut Out) {
        self.end_run(frame, out);
        self.announced.clear();

        let code = lenient::prose(&frame["code"]);
        let mut outcome = failure(frame["message"].text(), code.parse().ok());
        outcome.fault = outcome.fault.or_else(|| fault_of(&code, None));

        self.end_work(with_wait(outcome, &frame["retryAfter"]), out);
    }

    /// Reports the messages that a run has left unfinished, and its tokens.
    fn end_run(&mut self, frame: &Value, out: &mut Out) {
        self.is_response_open = false;
        self.transcript.end_run(out);

        for usage in frame["usage"].items() {
            let counts = InclusiveTokens {
                input: usage["inputTokens"].count(),
                cached: usage["cachedInputTokens"].count(),
                output: usage["outputTokens"].count(),
            };

            let mut tokens = Tokens::from(counts);
            let written = usage["cacheWriteInputTokens"].count();

            // AG-UI does not say how long a write lasts. This is the providers' default.
            tokens.cache_writes.five_minutes = written.min(tokens.input);

            out.tokens(tokens, usage["model"].as_str());
        }
    }

    /// Reports how the work for a prompt came out. Nothing of it is carried into the next.
    fn end_work(&mut self, outcome: Outcome, out: &mut Out) {
        for text in self.unsaid.drain(..) {
            out.undelivered(&text, "the run before it did not finish");
        }

        self.transcript.take_last_message();
        out.result(outcome);
    }

    fn sub_agent_started(&mut self, frame: &Value, out: &mut Out) {
        let name = words::clip(
            frame["name"].as_str().unwrap_or(UNNAMED_SUB_AGENT),
            limits::NAME,
        );

        out.step_started(&name, &frame["description"]);
        self.sub_agents.insert(&frame["subagentRunId"], name);
    }

    fn sub_agent_ended(&mut self, frame: &Value, out: &mut Out) {
        // It goes on in a later run, once its interrupts are answered.
        if frame["outcome"]["type"] == "suspended" {
            return;
        }

        let name = self.sub_agents.remove(&frame["subagentRunId"]);
        let ok = frame["type"] == "SUBAGENT_FINISHED";
        let output = if ok { "result" } else { "message" };

        out.step(FinishedStep {
            tool: name.as_deref().unwrap_or(UNNAMED_SUB_AGENT),
            input: Value::Null,
            output: frame[output].clone(),
            ok,
        });
    }

    fn announce(&mut self, event: &Value, out: &mut Out) {
        let number = self.announced.len();

        if number < limits::OPEN_PAUSES_PER_AGENT {
            self.announced.push(Interrupt::legacy(event, number));
        } else {
            out.unknown("CUSTOM", event);
        }
    }

    /// Raises a pause for each of the interrupts that a run ends with, or else for each announced one.
    fn open_interrupts(&mut self, finished: &Value, out: &mut Out) {
        let standard = finished["outcome"]["interrupts"].items();
        let announced = mem::take(&mut self.announced);

        self.open = if standard.is_empty() {
            announced
        } else {
            standard.iter().map(Interrupt::standard).collect()
        };

        for interrupt in &self.open {
            out.enter_thread(interrupt.thread());
            out.pause(interrupt.question(self.transcript.history()));
        }
    }

    fn withdraw_all(&mut self, out: &mut Out) {
        for interrupt in self.open.drain(..) {
            out.withdraw(interrupt.token());
        }
    }
}

fn step_name(frame: &Value) -> &str {
    frame["stepName"].as_str().unwrap_or("step")
}

/// A success whose output is its last message, or else the run's `result`.
fn success_with(last_message: &str, result: &Value) -> Outcome {
    if last_message.is_empty() {
        success(&lenient::prose(result))
    } else {
        success(last_message)
    }
}
