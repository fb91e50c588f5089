//! Pi's RPC mode. It asks only through an extension, such as assets/pi-extension.js.
//!
//! Neither `agent_settled` nor a "handled" prompt proves that the work is over: an extension may
//! have started more, and a late steer stays in the queue. So Pi is then asked for its state.

mod dialogs;
mod errors;
mod sessions;
#[cfg(test)]
mod tests;
mod usage;

use serde_json::{Value, json};

use self::dialogs::{Dialogs, REASON_DIALOG};
pub use self::errors::reply_failure;
use self::usage::PiUsage;
use crate::model::{Answer, Outcome, Protocol, packed};
use crate::protocol::adapter::Adapter;
use crate::protocol::glimpse::Glimpse;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::live_output::LiveOutput;
use crate::protocol::out::{FinishedStep, Out, StepDetails};
use crate::protocol::outcome::{interrupted, success};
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
        contents: include_str!("../../../../assets/pi-extension.js"),
    }),
    variables: &[],
    dialogue: Dialogue::TakesTurns,
    accepts_edits: false,
    owes_result: true,
    spend: SpendUnits::TokensAndMaybeDollars,
    sessions: Some(sessions::SESSIONS),
    framing: Framing::Json {
        new_adapter: |_| Box::<Pi>::default(),
        is_pause,
    },
};

/// The status key under which our extension reports a side call that makes no frame of its own.
const USAGE_STATUS: &str = "dogwatch:usage";

/// Frames that say nothing that others do not.
const IGNORED: &[&str] = &[
    "turn_start",
    "turn_end",
    // It also comes before each retry.
    "agent_end",
    "auto_retry_end",
    "summarization_retry_attempt_start",
    "summarization_retry_finished",
    "queue_update",
    "session_info_changed",
    "thinking_level_changed",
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
    phase: PiPhase,
    calls: InFlight<PiCall>,
    dialogs: Dialogs,
    meter: PiUsage,
    /// The text of each prompt and steer that has no response yet.
    unanswered: InFlight<String>,
    /// The id of our latest command.
    last_command: u64,
    /// It has answered a `get_state`, so it can be waited on for another.
    tells_state: bool,
    /// The model has had a part in this run.
    has_worked: bool,
    last_message: String,
    /// How the run will have failed, unless it goes on.
    failure: Option<Outcome>,
}

/// A tool call that is running.
#[derive(Default)]
struct PiCall {
    input: Value,
    /// `None` unless it runs a command.
    live: Option<LiveOutput>,
}

/// How far Pi has got with a run.
#[derive(Clone, Copy, Default, PartialEq)]
enum PiPhase {
    #[default]
    Idle,
    /// It has a prompt, and the model has not begun.
    Asked,
    Working,
    /// It seems to be done, and the command with this id asks whether it is.
    Settling(u64),
    /// We have asked it to stop.
    Aborting,
}

impl Adapter for Pi {
    /// Only its state names the session.
    fn start(&mut self, out: &mut Out) {
        self.command(json!({"type": "get_state"}), out);
    }

    fn frame(&mut self, frame: Value, out: &mut Out) {
        match frame["type"].text() {
            "agent_start" => self.work_started(),
            "agent_settled" if frame["aborted"] == true => self.end_run(interrupted(), out),
            "agent_settled" => self.settle(out),
            "message_start" => self.message_began(&frame["message"], out),
            "message_update" => self.message_grew(&frame, out),
            "message_end" => self.message_ended(&frame["message"], out),
            "tool_execution_start" => self.tool_started(&frame, out),
            "tool_execution_end" => self.tool_ended(&frame, out),
            "tool_execution_update" => self.tool_printed(&frame, out),
            "bash_execution_update" | "compaction_start" => out.at_work(),
            "compaction_end" => self.compaction_ended(&frame, out),
            "entry_appended" => self.meter.count_side_call(&frame["entry"], out),
            "auto_retry_start" | "summarization_retry_scheduled" => {
                out.retrying(errors::retry(&frame));
            }
            "extension_ui_request" => self.ui_request(&frame, out),
            "extension_error" => self.extension_failed(&frame, out),
            "response" => self.response(&frame, out),
            // The header of `--mode json`.
            "session" => out.session(frame["id"].text()),
            kind if IGNORED.contains(&kind) => {}
            other => out.unknown(other, &frame),
        }
    }

    fn answer(&mut self, token: &Value, answer: &Answer, out: &mut Out) {
        // It goes first, so that it is queued before the model is called again.
        if let Some(note) = self.dialogs.note_to_steer(token, answer) {
            self.steer_note(note, out);
        }

        self.dialogs.answer(token, answer, out);
    }

    fn say(&mut self, text: &str, out: &mut Out) {
        // A steer cannot be an extension's command.
        if self.phase == PiPhase::Working && !text.starts_with('/') {
            self.send_text(json!({"type": "steer", "message": text}), out);
            return;
        }

        if matches!(self.phase, PiPhase::Idle | PiPhase::Settling(_)) {
            self.phase = PiPhase::Asked;
        }

        let prompt = json!({"type": "prompt", "message": text, "streamingBehavior": "steer"});
        self.send_text(prompt, out);
    }

    fn interrupt(&mut self, out: &mut Out) {
        // An abort goes on to whatever is queued.
        self.command(json!({"type": "clear_queue"}), out);
        self.command(json!({"type": "abort"}), out);

        // It also hangs on a dialog whose extension did not pass it the signal.
        self.dialogs.withdraw_all(out);

        if self.phase != PiPhase::Idle {
            self.phase = PiPhase::Aborting;
        }
    }

    fn awaits_lull(&self) -> bool {
        matches!(self.phase, PiPhase::Settling(_))
    }

    /// No frame marks the end of a branch's summary, so Pi is asked again.
    fn lull(&mut self, out: &mut Out) {
        if self.awaits_lull() {
            self.settle(out);
        }
    }

    fn end(&mut self, out: &mut Out) {
        self.meter.end(out);

        if let PiPhase::Settling(_) = self.phase {
            self.finish(out);
        }
    }
}

impl Pi {
    /// Sends a command, and returns its id.
    fn command(&mut self, mut command: Value, out: &mut Out) -> u64 {
        self.last_command += 1;

        command["id"] = command_id(self.last_command);
        out.send(command);

        self.last_command
    }

    /// Sends a prompt or a steer.
    fn send_text(&mut self, command: Value, out: &mut Out) {
        let text = command["message"].text().to_owned();
        let id = self.command(command, out);

        self.unanswered.insert(&command_id(id), text);
    }

    fn steer_note(&mut self, note: &str, out: &mut Out) {
        // Pi would take it for a command.
        let text = if note.starts_with('/') {
            format!("Note: {note}")
        } else {
            note.into()
        };

        self.send_text(json!({"type": "steer", "message": text}), out);
    }

    fn work_started(&mut self) {
        self.failure = None;
        self.has_worked = true;

        if self.phase != PiPhase::Aborting {
            self.phase = PiPhase::Working;
        }
    }

    /// Ends the run, once Pi has confirmed that nothing more will come of it.
    fn settle(&mut self, out: &mut Out) {
        if self.phase == PiPhase::Aborting {
            self.end_run(interrupted(), out);
        } else if self.tells_state {
            self.phase = PiPhase::Settling(self.command(json!({"type": "get_state"}), out));
        } else {
            self.finish(out);
        }
    }

    fn finish(&mut self, out: &mut Out) {
        for title in self.dialogs.withdraw_all(out) {
            out.deny(&title);
        }

        let failure = self.failure.take();

        self.end_run(failure.unwrap_or_else(|| success(&self.last_message)), out);
    }

    fn end_run(&mut self, outcome: Outcome, out: &mut Out) {
        self.phase = PiPhase::Idle;
        self.failure = None;
        self.has_worked = false;
        self.last_message.clear();
        self.dialogs.withdraw_all(out);

        out.result(outcome);
    }

    /// Reads the reply to one of our commands.
    fn response(&mut self, frame: &Value, out: &mut Out) {
        match frame["command"].text() {
            "prompt" | "steer" => self.text_answered(frame, out),
            "get_state" => self.state_told(frame, out),
            "clear_queue" => self.queue_cleared(frame, out),
            // It comes once Pi is idle, even if no run had begun.
            "abort" if self.phase == PiPhase::Aborting => self.end_run(interrupted(), out),
            _ if frame["success"] == false => out.unknown("response", frame),
            _ => {}
        }
    }

    fn text_answered(&mut self, frame: &Value, out: &mut Out) {
        let text = self.unanswered.remove(&frame["id"]);
        let is_prompt = frame["command"] == "prompt";
        let is_refused = frame["success"] == false;
        let error = frame["error"].text();
        let is_all_of_run = self.phase == PiPhase::Asked && self.unanswered.is_empty();

        if is_refused && is_prompt && is_all_of_run {
            self.failure = Some(errors::failure(error));
        } else if is_refused {
            out.undelivered(&text.unwrap_or_default(), error);
        }

        let starts_nothing = is_refused || frame["data"]["disposition"] == "handled";

        match self.phase {
            PiPhase::Asked if is_prompt && starts_nothing => self.settle(out),
            PiPhase::Settling(_) => self.settle(out),
            PiPhase::Idle | PiPhase::Asked | PiPhase::Working | PiPhase::Aborting => {}
        }
    }

    /// Whether `response` is the one that the run's end waits for.
    fn is_awaited(&self, response: &Value) -> bool {
        let PiPhase::Settling(awaited) = self.phase else {
            return false;
        };

        response["id"] == command_id(awaited)
    }

    fn state_told(&mut self, frame: &Value, out: &mut Out) {
        let state = &frame["data"];

        self.tells_state |= frame["success"] == true && frame["id"] == command_id(1);
        out.session_on_model(state["sessionId"].text(), state["model"]["id"].as_str());

        if !self.is_awaited(frame) {
            return;
        }

        if state["isStreaming"] == true {
            self.phase = PiPhase::Working;
        } else if state["isCompacting"] == true || !self.unanswered.is_empty() {
            // The end of either settles it again.
        } else if state["pendingMessageCount"].count() > 0 {
            self.phase = PiPhase::Settling(self.command(json!({"type": "clear_queue"}), out));
        } else {
            self.finish(out);
        }
    }

    /// Makes a prompt of what was steered too late, unless the run has failed or been stopped.
    fn queue_cleared(&mut self, frame: &Value, out: &mut Out) {
        let queues = &frame["data"];
        let queued = queues["steering"]
            .items()
            .iter()
            .chain(queues["followUp"].items());
        let texts: Vec<&str> = queued.map(Loose::text).collect();
        let is_awaited = self.is_awaited(frame);

        if is_awaited && self.failure.is_none() && !texts.is_empty() {
            self.say(&texts.join("\n\n"), out);
            return;
        }

        for text in texts {
            out.undelivered(text, "the run ended first");
        }

        if is_awaited {
            self.finish(out);
        }
    }

    fn message_began(&mut self, message: &Value, out: &mut Out) {
        self.meter.begin_reply(message);

        if message["role"] == "assistant" {
            out.begin_message();
        }
    }

    fn message_grew(&mut self, frame: &Value, out: &mut Out) {
        let event = &frame["assistantMessageEvent"];

        self.meter.stream(&frame["usage"]);
        out.at_work();

        if event["type"] == "text_delta" {
            out.message_piece(event["delta"].text());
        }
    }

    fn message_ended(&mut self, message: &Value, out: &mut Out) {
        match message["role"].text() {
            "assistant" => {
                self.meter.count_reply(message, out);
                self.failure = errors::reply_failure(message);
                self.last_message = content_text(&message["content"]);

                out.message(&self.last_message);
            }
            // A tool may call a model itself.
            "toolResult" => self.meter.count_side_call(message, out),
            _ => {}
        }
    }

    fn compaction_ended(&mut self, frame: &Value, out: &mut Out) {
        self.meter.count_side_call(&frame["result"], out);

        if let Some(error) = frame["errorMessage"].non_empty_text() {
            self.command_failed(&error);
            out.message(&error);
        } else {
            out.at_work();
        }

        if let PiPhase::Settling(_) = self.phase {
            self.settle(out);
        }
    }

    fn extension_failed(&mut self, frame: &Value, out: &mut Out) {
        if matches!(frame["event"].text(), "command" | "send_user_message") {
            self.command_failed(frame["error"].text());
        }

        out.unknown("extension_error", frame);
    }

    /// Records the error of a slash command. It is the run's, if the model has no part in the run.
    fn command_failed(&mut self, error: &str) {
        if self.phase != PiPhase::Idle && !self.has_worked {
            self.failure = Some(errors::failure(error));
        }
    }

    fn tool_started(&mut self, frame: &Value, out: &mut Out) {
        let tool = frame["toolName"].text();
        let input = &frame["args"];

        out.step_started(tool, input);

        let call = PiCall {
            input: packed::shrunk(input),
            live: LiveOutput::of(tool, input),
        };
        self.calls.insert(&frame["toolCallId"], call);
    }

    fn tool_printed(&mut self, frame: &Value, out: &mut Out) {
        out.at_work();

        if let Some(call) = self.calls.get_mut(&frame["toolCallId"])
            && let Some(live) = &mut call.live
        {
            live.catch_up(&content_text(&frame["partialResult"]["content"]), out);
        }
    }

    fn tool_ended(&mut self, frame: &Value, out: &mut Out) {
        let call = self.calls.remove(&frame["toolCallId"]).unwrap_or_default();
        let result = &frame["result"];
        let output = content_text(&result["content"]);

        // The text for the model has Pi's own remarks after the command's output.
        let printed = result["structuredContent"]["output"].as_str();
        let printed = printed.unwrap_or(&output);

        let details = StepDetails {
            was_streamed: call.live.is_some_and(|live| live.finish(printed, out)),
            ..StepDetails::default()
        };
        let step = FinishedStep {
            tool: frame["toolName"].text(),
            input: packed::unshrunk(call.input),
            output: output.into(),
            ok: frame["isError"] != true,
        };
        out.detailed_step(step, details);

        if let Some(reason) = self.dialogs.take_reason() {
            self.steer_note(&reason, out);
        }
    }

    fn ui_request(&mut self, frame: &Value, out: &mut Out) {
        match frame["method"].text() {
            "input" if frame["title"] == REASON_DIALOG => {
                self.dialogs.give_reason(&frame["id"], out);
            }
            "confirm" | "select" | "input" | "editor" => {
                if self.phase == PiPhase::Aborting {
                    dialogs::deny(frame, out);
                } else {
                    self.dialogs.open(frame, out);
                }
            }
            "notify" => self.notified(frame, out),
            "setStatus" if frame["statusKey"] == USAGE_STATUS => {
                let record = packed::parse(frame["statusText"].text());

                self.meter.count_side_call(&record.unwrap_or_default(), out);
            }
            "setStatus" | "setWidget" | "setTitle" | "set_editor_text" => {}
            other => {
                out.unknown(&format!("unsupported {other}"), frame);
                dialogs::deny(frame, out);
            }
        }
    }

    fn notified(&mut self, frame: &Value, out: &mut Out) {
        let text = frame["message"].text();

        out.message(text);
        errors::report_tool_servers(text, out);

        // It is all the answer that a slash command gives.
        if self.phase == PiPhase::Asked {
            self.last_message = text.into();
        }

        if frame["notifyType"] == "error" {
            self.command_failed(text);
        }
    }
}

fn command_id(number: u64) -> Value {
    format!("dogwatch-{number}").into()
}
