//! The Agent Client Protocol, as Gemini CLI, OpenCode and others speak it.
//!
//! Frames are read loosely and not through the schema crate, whose closed enums would drop the
//! updates of a newer agent that we want to keep and show.

mod calls;
mod card;
mod connection;
mod error;
mod login;
mod message;
mod permission;
mod program;
mod prompts;
#[cfg(test)]
mod tests;
mod usage;

use std::mem;

use serde_json::Value;

use self::calls::AcpCalls;
use self::connection::{AcpConnection, Readiness};
use self::message::ChunkedMessages;
use self::program::AcpProgram;
use self::prompts::{AcpPrompts, AcpRequest};
use self::usage::AcpUsage;
use crate::model::{Answer, Fault, Outcome, Protocol, ThreadId, lenient, limits, words};
use crate::protocol::adapter::{Adapter, Setup};
use crate::protocol::glimpse::Glimpse;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::{failure_of, interrupted, success};
use crate::protocol::sessions::{ReopenedBy, Sessions};
use crate::protocol::spec::{Dialogue, Framing, ReachedBy, Spec, SpendUnits};

pub const SPEC: Spec = Spec {
    name: Protocol::Acp,
    reached_by: ReachedBy::UserCommand,
    support_file: None,
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::TokensAndMaybeDollars,
    sessions: Some(Sessions {
        reopened_by: ReopenedBy::Request,
        unsaved_option: None,
        program: None,
        forgets_refused_prompt: true,
    }),
    framing: Framing::Json {
        new_adapter: |setup| Box::new(Acp::new(setup, AcpProgram::Unknown)),
        is_pause,
    },
};

/// For an agent that is taken to be Gemini CLI before it names itself.
pub(super) const GEMINI_FRAMING: Framing = Framing::Json {
    new_adapter: |setup| Box::new(Acp::new(setup, AcpProgram::Gemini)),
    is_pause,
};

const REQUEST_PERMISSION: &str = "session/request_permission";
const ELICITATION: &str = "elicitation/create";
/// How much of a thought goes to the tail.
const THOUGHT_BYTES: usize = 1_000;
/// How Gemini CLI begins a thought that reports a retry.
const RETRY_MARK: &str = "[Retry ";

struct Acp {
    connection: AcpConnection,
    turn: AcpTurn,
    /// ACP cannot steer a turn, so this waits for the next.
    unsaid: Vec<String>,
    calls: AcpCalls,
    prompts: AcpPrompts,
    messages: ChunkedMessages,
    meter: AcpUsage,
}

/// How far the agent has got with a prompt of ours.
enum AcpTurn {
    /// It has none.
    Idle,
    /// It was sent these texts, and has done nothing with them yet.
    Asked(Vec<String>),
    Working,
    /// We have asked it to stop.
    Cancelling,
}

fn is_pause(line: &Glimpse<'_>) -> bool {
    matches!(line.rpc_method(), Some(REQUEST_PERMISSION | ELICITATION))
}

impl Adapter for Acp {
    fn start(&mut self, out: &mut Out) {
        self.connection.greet(out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match (frame.get("id"), frame["method"].as_str()) {
            (Some(_), Some(method)) => self.request(method, &frame, out),
            (Some(_), None) => self.reply(&frame, out),
            // It is replaying the session's history, which is no new work.
            (None, Some("session/update")) if self.connection.is_loading() => {}
            (None, Some("session/update")) => self.update(&frame["params"], out),
            (None, Some("$/cancel_request")) => {
                self.prompts.withdraw(&frame["params"]["requestId"], out);
            }
            // `elicitation/complete` and `auth/status_update` need nothing of us.
            (None, method) => out.unknown(method.unwrap_or_default(), &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        if token == login::TOKEN && self.connection.awaits_login_choice() {
            out.settle(token);

            if let Err(outcome) = self.connection.choose_login(answer, out) {
                self.fail_unstarted(*outcome, out);
            }
        } else if self.prompts.answer(token, answer, out) {
            self.unsaid.extend(answer.note.clone());
        }
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        self.unsaid.push(text.into());
        self.send_unsaid(out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        if self.is_in_turn() {
            self.turn = AcpTurn::Cancelling;
            self.connection.cancel(out);
            self.drop_unsaid(out);
        } else if !self.unsaid.is_empty() {
            self.fail_unstarted(interrupted(), out);
        }

        // The cancel alone hangs while a prompt is open.
        self.prompts.withdraw_all(out);
    }

    fn end(&mut self, out: &mut Out) {
        self.messages.finish(out);

        if self.is_in_turn() {
            self.meter.guess_cut_call(out);
            self.drop_unsaid(out);
        }
    }
}

impl Acp {
    fn new(setup: Setup, program: AcpProgram) -> Self {
        Self {
            connection: AcpConnection::new(&setup, program),
            turn: AcpTurn::Idle,
            unsaid: Vec::new(),
            calls: AcpCalls::default(),
            prompts: AcpPrompts::default(),
            messages: ChunkedMessages::default(),
            meter: AcpUsage::new(&setup),
        }
    }

    fn is_in_turn(&self) -> bool {
        !matches!(self.turn, AcpTurn::Idle)
    }

    fn is_cancelling(&self) -> bool {
        matches!(self.turn, AcpTurn::Cancelling)
    }

    /// Records that the agent has begun on its prompt.
    fn begin_work(&mut self) {
        if let AcpTurn::Asked(_) = self.turn {
            self.turn = AcpTurn::Working;
        }
    }

    /// Starts a turn with what has been said, as soon as the agent can take one.
    fn send_unsaid(&mut self, out: &mut Out) {
        if self.unsaid.is_empty() || self.is_in_turn() {
            return;
        }

        match self.connection.prepare(out) {
            Ok(Readiness::Ready) => {
                let texts = mem::take(&mut self.unsaid);

                self.meter.count_input(&texts.concat());
                self.connection.prompt(&texts, out);
                self.turn = AcpTurn::Asked(texts);
            }
            Ok(Readiness::NotYet) => {}
            Err(outcome) => self.fail_unstarted(*outcome, out),
        }
    }

    /// Tells the operator of each note or prompt that waited for a turn which will not come.
    fn drop_unsaid(&mut self, out: &mut Out) {
        for text in mem::take(&mut self.unsaid) {
            out.undelivered(&text, "the turn before it did not end well");
        }
    }

    /// Ends a run whose prompt the agent never began on.
    fn fail_unstarted(&mut self, outcome: Outcome, out: &mut Out) {
        self.unsaid.clear();
        out.result(outcome);
    }

    /// Reads the reply to a request of ours.
    fn reply(&mut self, frame: &Value, out: &mut Out) {
        let result = &frame["result"];
        let is_latest = self.connection.is_latest(frame);

        if let Some(error) = frame["error"].non_null() {
            self.refused(&error, out);
        } else if result["stopReason"].is_string() || (self.is_in_turn() && is_latest) {
            self.stopped(result, out);
        } else {
            self.meter.read_model(result);

            if let Err(outcome) = self.connection.read_result(result, self.meter.model(), out) {
                self.fail_unstarted(*outcome, out);
            }
        }

        self.send_unsaid(out);
    }

    fn refused(&mut self, error: &Value, out: &mut Out) {
        let turn = mem::replace(&mut self.turn, AcpTurn::Idle);

        match turn {
            AcpTurn::Cancelling => self.meter.guess_cut_call(out),
            AcpTurn::Idle | AcpTurn::Asked(_) | AcpTurn::Working => {
                self.meter.guess_failed_call(out)
            }
        }
        self.end_turn(out);

        match turn {
            AcpTurn::Idle => {
                if let Err(outcome) = self.connection.read_error(error, out) {
                    self.fail_unstarted(*outcome, out);
                }
            }
            AcpTurn::Asked(texts) => match self.connection.read_error(error, out) {
                // It is logging in, and is then asked again.
                Ok(()) => self.unsaid = [texts, mem::take(&mut self.unsaid)].concat(),
                Err(outcome) => self.end_run(*outcome, out),
            },
            AcpTurn::Working => self.end_run(error::outcome(error), out),
            AcpTurn::Cancelling => self.end_run(interrupted(), out),
        }
    }

    fn stopped(&mut self, result: &Value, out: &mut Out) {
        let turn = mem::replace(&mut self.turn, AcpTurn::Idle);
        let reason = result["stopReason"].text();

        self.meter
            .count_reply(result, self.connection.program(), out);
        self.end_turn(out);

        // Gemini CLI ends a turn so when the model's reply was blocked, empty or malformed.
        let is_blank = matches!(turn, AcpTurn::Asked(_)) && result["_meta"]["quota"].is_object();

        let outcome = match reason {
            "end_turn" if is_blank => failure_of("the model's reply was empty or blocked", None),
            // What was said meanwhile, such as the reason for a denial, still belongs to this run.
            "end_turn" if !self.unsaid.is_empty() => return,
            "end_turn" => success(&self.messages.take_last()),
            "cancelled" => interrupted(),
            other => failure_of(&describe_stop(other), None),
        };

        self.end_run(outcome, out);
    }

    fn end_turn(&mut self, out: &mut Out) {
        self.messages.finish(out);
        self.meter.end_turn();
        self.calls = AcpCalls::default();

        for subject in self.prompts.withdraw_all(out) {
            out.deny(&subject);
        }
    }

    fn end_run(&mut self, outcome: Outcome, out: &mut Out) {
        self.messages.take_last();

        // An interrupt has dropped what was said before it. What came after starts the next run.
        if outcome.fault != Some(Fault::Interrupted) {
            self.drop_unsaid(out);
        }

        out.result(outcome);
    }

    /// The sub-agent that a frame is about: any session but ours.
    fn thread_of(&self, params: &Value) -> Option<ThreadId> {
        let session = &params["sessionId"];

        if session.is_null() || self.connection.session()? == session {
            return None;
        }

        Some(words::clip(&lenient::prose(session), limits::NAME).into())
    }

    fn update(&mut self, params: &Value, out: &mut Out) {
        let update = &params["update"];
        let thread = self.thread_of(params);
        let is_main = thread.is_none();

        if !is_main {
            self.messages.finish(out);
            out.enter_thread(thread);
        }

        match update["sessionUpdate"].text() {
            "agent_message_chunk" if is_main => {
                self.model_wrote(update["content"]["text"].text(), out);
                self.messages.add_chunk(update, out);
            }
            "agent_thought_chunk" => self.thought(update, out),
            "tool_call" | "tool_call_update" => self.update_call(params, out),
            "usage_update" => {
                if is_main {
                    self.meter
                        .read_context(update, self.connection.program(), out);
                }

                self.meter
                    .read_cost(&params["sessionId"], &update["cost"], out);
            }
            "config_option_update" if is_main => self.meter.read_model(update),
            "agent_message_chunk" | "compaction_summary_chunk" | "session_message_chunk" => {
                out.at_work();
            }
            // Menus, titles and the echo of our own prompt.
            "available_commands_update"
            | "config_option_update"
            | "session_info_update"
            | "user_message_chunk" => {}
            "plan" => {
                out.unknown("plan", update);
                out.plan(&update["entries"]);
            }
            // Modes, notices, compactions and sub-agents' states are kept as they come.
            other => out.unknown(other, update),
        }
    }

    fn model_wrote(&mut self, text: &str, out: &mut Out) {
        if !text.is_empty() {
            self.begin_work();
            self.meter.count_output(text);
            out.at_work();
        }
    }

    fn thought(&mut self, update: &Value, out: &mut Out) {
        let text = update["content"]["text"].text();
        let is_retry = text.starts_with(RETRY_MARK) || update["_meta"]["retry"] == true;

        if is_retry {
            out.model_error(text, None);
        } else {
            self.model_wrote(text, out);
            out.noise(words::line(text, THOUGHT_BYTES));
        }
    }

    fn update_call(&mut self, params: &Value, out: &mut Out) {
        self.begin_work();
        self.messages.finish(out);

        let Some(call) = self
            .calls
            .update(&params["sessionId"], &params["update"], out)
        else {
            return;
        };
        let mut step = calls::step(&call.fields);

        if self.is_cancelling() {
            // After a cancel, a call can be marked completed although it never ran.
            step.ok = false;
        } else {
            self.meter.count_input(step.output.text());
        }

        out.detailed_step(step, call.details);
    }

    fn request(&mut self, method: &str, frame: &Value, out: &mut Out) {
        let params = &frame["params"];
        let program = self.connection.program();

        self.messages.finish(out);
        out.enter_thread(self.thread_of(params));

        let request = match method {
            REQUEST_PERMISSION => {
                let call = self
                    .calls
                    .asked_about(&params["sessionId"], &params["toolCall"], out);

                Some(AcpRequest::permission(
                    frame,
                    &call,
                    self.connection.cwd(),
                    program,
                ))
            }
            ELICITATION => AcpRequest::elicitation(frame),
            // OpenCode writes its files itself, and sends this to keep an editor up to date.
            "fs/write_text_file" if program == AcpProgram::OpenCode => {
                out.decline_rpc(frame);
                return;
            }
            // We offer neither files nor terminals.
            _ => None,
        };

        self.begin_work();

        match request {
            Some(request) if self.is_cancelling() => request.deny(out),
            Some(request) => self.prompts.open(request, out),
            None => out.refuse_rpc(frame),
        }
    }
}

fn describe_stop(reason: &str) -> String {
    let meaning = match reason {
        "" => return "the agent ended its turn, and gave no stop reason".into(),
        "max_tokens" => " (the model ran out of tokens)",
        "max_turn_requests" => " (too many model calls in one turn, or a loop)",
        "refusal" => " (the model refused to go on)",
        _ => "",
    };

    format!("the agent stopped: {reason}{meaning}")
}
