//! A stand-in's side of a conversation, frame by frame.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::inbox::{self, InboxFrame, UserPrompt};
use super::meter::{self, MODEL, StandInMeter};
use crate::demo::output::emit;
use crate::os;

const WORDS_PER_DELTA: usize = 3;
const TIME_PER_DELTA: Duration = Duration::from_millis(25);

/// Why a turn cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("the operator interrupted it")]
    Interrupted,
    #[error(transparent)]
    Failed(#[from] io::Error),
}

/// The operator's answer to a permission request.
pub enum Permission {
    /// The input is as the operator may have edited it.
    Allowed {
        input: Value,
    },
    Denied {
        message: String,
    },
}

/// A tool call that has no result yet.
struct StandInCall {
    id: String,
    tool: &'static str,
    input: Value,
}

pub struct StandInSession {
    id: String,
    folder: PathBuf,
    inbox: Receiver<InboxFrame>,
    /// Prompts that came in mid-turn.
    queued: VecDeque<UserPrompt>,
    open_call: Option<StandInCall>,
    meter: StandInMeter,
}

impl StandInSession {
    /// Goes on with the session of this id, or else begins one, in the present folder.
    pub fn open(resumed: Option<String>) -> io::Result<Self> {
        let new_id = || format!("00000000-0000-4000-8000-{:012x}", std::process::id());

        Ok(Self {
            id: resumed.unwrap_or_else(new_id),
            folder: std::env::current_dir()?,
            inbox: inbox::listen(),
            queued: VecDeque::new(),
            open_call: None,
            meter: StandInMeter::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    // Turns

    /// Waits for a prompt, and begins its turn. Returns `None` once stdin is closed.
    pub fn begin_turn(&mut self) -> io::Result<Option<String>> {
        let prompt = loop {
            if let Some(prompt) = self.queued.pop_front() {
                break prompt;
            }

            match self.inbox.recv() {
                Ok(InboxFrame::Prompt(prompt)) => break prompt,
                Ok(InboxFrame::Decision(_) | InboxFrame::Interrupt) => {}
                Err(_) => return Ok(None),
            }
        };

        self.meter.begin_turn();
        self.report_prompt(&prompt, "started")?;
        self.send(json!({
            "type": "system",
            "subtype": "init",
            "cwd": self.folder.to_string_lossy(),
            "model": MODEL,
            "permissionMode": "default",
            "mcp_servers": [],
        }))?;

        Ok(Some(prompt.text))
    }

    /// Streams the final answer, and reports the turn's result.
    pub fn end_turn(&mut self, answer: &str) -> Result<(), Halt> {
        self.say(answer)?;

        let mut result = self.result("success", "completed");
        result["is_error"] = false.into();
        result["result"] = answer.into();

        Ok(self.send(result)?)
    }

    pub fn end_interrupted_turn(&mut self) -> io::Result<()> {
        self.fail_call("The user interrupted this tool use.")?;

        while let Some(prompt) = self.queued.pop_front() {
            self.report_prompt(&prompt, "cancelled")?;
        }

        let mut result = self.result("error_during_execution", "aborted_tools");
        result["is_error"] = true.into();

        self.send(result)
    }

    fn result(&self, subtype: &str, reason: &str) -> Value {
        let mut result = self.meter.bill();

        result["type"] = "result".into();
        result["subtype"] = subtype.into();
        result["terminal_reason"] = reason.into();
        result
    }

    /// Takes up what the operator has said in mid-turn, which is also how a note on an approval comes.
    pub fn take_up_notes(&mut self) -> Result<(), Halt> {
        while let Some(prompt) = self.queued.pop_front() {
            self.report_prompt(&prompt, "started")?;
            self.say(&format!("Noted:\n\n> {}", prompt.text))?;
        }

        Ok(())
    }

    pub fn report_plan_windows(&self) -> io::Result<()> {
        self.send(meter::plan_windows(os::now()))
    }

    // The model's replies

    /// Streams prose, a few words at a time.
    pub fn say(&mut self, text: &str) -> Result<(), Halt> {
        let mut message = self.begin_reply(json!({"type": "text", "text": ""}))?;
        let words: Vec<&str> = text.split_inclusive(' ').collect();

        for piece in words.chunks(WORDS_PER_DELTA) {
            let delta = json!({"type": "text_delta", "text": piece.concat()});

            self.stream(json!({"type": "content_block_delta", "index": 0, "delta": delta}))?;
            self.work_for(TIME_PER_DELTA)?;
        }

        message["content"] = json!([{"type": "text", "text": text}]);
        Ok(self.end_reply(message, "end_turn")?)
    }

    /// Begins a tool call, which [`Self::end_call`] or [`Self::fail_call`] must end.
    pub fn begin_call(&mut self, tool: &'static str, input: Value) -> io::Result<()> {
        let id = format!("toolu_{}", os::nonce());
        let block = |input| json!({"type": "tool_use", "id": id, "name": tool, "input": input});

        let mut message = self.begin_reply(block(json!({})))?;
        message["content"] = json!([block(input.clone())]);

        self.open_call = Some(StandInCall { id, tool, input });
        self.end_reply(message, "tool_use")
    }

    /// Streams the start of a reply with one block, and returns its message.
    fn begin_reply(&mut self, block: Value) -> io::Result<Value> {
        let message = json!({
            "id": format!("msg_{}", os::nonce()),
            "type": "message",
            "role": "assistant",
            "model": MODEL,
            "content": [],
            "usage": self.meter.count_reply(),
        });

        self.stream(json!({"type": "message_start", "message": message}))?;
        self.stream(json!({"type": "content_block_start", "index": 0, "content_block": block}))?;

        Ok(message)
    }

    fn end_reply(&self, message: Value, stop_reason: &str) -> io::Result<()> {
        let delta = json!({"stop_reason": stop_reason});

        self.send(json!({"type": "assistant", "message": message}))?;
        self.stream(json!({"type": "content_block_stop", "index": 0}))?;
        self.stream(json!({"type": "message_delta", "delta": delta, "usage": message["usage"]}))?;
        self.stream(json!({"type": "message_stop"}))
    }

    // Tool calls

    /// Asks leave for the open call, and waits for the answer.
    pub fn ask(&mut self, suggestions: Value) -> Result<Permission, Halt> {
        let Some(call) = &self.open_call else {
            return Err(io::Error::other("no tool call is open").into());
        };

        let request_id = os::nonce();
        let asked_input = call.input.clone();
        emit(json!({
            "type": "control_request",
            "request_id": request_id,
            "request": {
                "subtype": "can_use_tool",
                "tool_name": call.tool,
                "input": call.input,
                "permission_suggestions": suggestions,
                "tool_use_id": call.id,
            },
        }))?;

        loop {
            match self.inbox.recv() {
                Ok(InboxFrame::Decision(reply)) => return Ok(permission_in(&reply, asked_input)),
                Ok(InboxFrame::Prompt(prompt)) => self.queued.push_back(prompt),
                Ok(InboxFrame::Interrupt) => {
                    emit(json!({"type": "control_cancel_request", "request_id": request_id}))?;
                    return Err(Halt::Interrupted);
                }
                Err(_) => return Err(stdin_closed()),
            }
        }
    }

    /// Ends the open call. `output` is what the model reads, and `details` what Claude Code adds for its host.
    pub fn end_call(&mut self, output: &str, details: Value) -> io::Result<()> {
        self.send_tool_result(json!({"content": output, "is_error": false}), details)
    }

    /// Ends the open call with an error, if one is open.
    pub fn fail_call(&mut self, error: &str) -> io::Result<()> {
        let details = format!("Error: {error}").into();

        self.send_tool_result(json!({"content": error, "is_error": true}), details)
    }

    fn send_tool_result(&mut self, mut block: Value, details: Value) -> io::Result<()> {
        let Some(call) = self.open_call.take() else {
            return Ok(());
        };

        block["type"] = "tool_result".into();
        block["tool_use_id"] = call.id.into();

        self.send(json!({
            "type": "user",
            "message": {"role": "user", "content": [block]},
            "tool_use_result": details,
        }))
    }

    /// Lets time pass, unless the operator interrupts.
    pub fn work_for(&mut self, time: Duration) -> Result<(), Halt> {
        let deadline = Instant::now() + time;

        loop {
            let time_left = deadline.saturating_duration_since(Instant::now());

            match self.inbox.recv_timeout(time_left) {
                Ok(InboxFrame::Prompt(prompt)) => self.queued.push_back(prompt),
                Ok(InboxFrame::Decision(_)) => {}
                Ok(InboxFrame::Interrupt) => return Err(Halt::Interrupted),
                Err(RecvTimeoutError::Timeout) => return Ok(()),
                Err(RecvTimeoutError::Disconnected) => return Err(stdin_closed()),
            }
        }
    }

    // Frames

    fn report_prompt(&self, prompt: &UserPrompt, state: &str) -> io::Result<()> {
        self.send(json!({"type": "command_lifecycle", "command_uuid": prompt.id, "state": state}))
    }

    fn stream(&self, event: Value) -> io::Result<()> {
        self.send(json!({"type": "stream_event", "event": event}))
    }

    fn send(&self, mut frame: Value) -> io::Result<()> {
        frame["session_id"] = self.id.as_str().into();

        emit(frame)
    }
}

fn permission_in(reply: &Value, asked_input: Value) -> Permission {
    if reply["behavior"] != "allow" {
        let message = reply["message"].as_str().unwrap_or_default().to_owned();

        return Permission::Denied { message };
    }

    let input = reply.get("updatedInput").cloned().unwrap_or(asked_input);

    Permission::Allowed { input }
}

fn stdin_closed() -> Halt {
    Halt::Failed(io::ErrorKind::BrokenPipe.into())
}
