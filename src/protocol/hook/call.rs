//! What one call of the hook tells us.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{PermissionPrompt, tokens, transcript};
use crate::model::{Body, Decision, Event, Outcome, ThreadId, token_text};
use crate::protocol::adapters::claude::typed_fault;
use crate::protocol::json::{Loose, non_empty};
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::{failure_of, interrupted, success};

/// The background tasks that a session's work waits for. A shell may never end.
const AWAITED_TASKS: &[&str] = &["subagent", "workflow"];

/// The frame that Claude Code gives a hook on stdin.
pub struct HookCall {
    frame: Value,
}

/// Where a session has got to. All but the last are of the frame's own thread.
#[derive(Clone, Debug, PartialEq)]
pub enum HookMoment {
    /// It has been given a prompt.
    TurnBegins,
    CallComes(ToolUse),
    /// Claude Code waits to have a call decided.
    Asks(ToolUse),
    CallRan(ToolUse),
    /// It has stopped by itself, and nothing works on.
    WorkEnds,
    /// It has stopped by itself, and another thread may work on.
    ThreadRests,
    /// It has waited a while for a prompt. Esc ends a turn with no `Stop`, so this may be the news.
    Idle,
    Other,
    SessionEnds,
}

/// A tool call, as a frame names it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolUse {
    /// The resume token of its prompt.
    pub token: String,
    /// Claude's own id. A prompt gives none.
    pub id: Option<String>,
}

/// What has become of a pause that is open, or whose answer is not known to have been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settlement {
    Withdrawn,
    Delivered,
}

impl HookCall {
    pub fn new(frame: Value) -> Self {
        Self { frame }
    }

    /// The call that a session would have made, had it ended in order.
    pub fn end_of(session: &str) -> Self {
        Self::new(json!({"hook_event_name": "SessionEnd", "session_id": session}))
    }

    /// Claude Code's name for the event.
    pub fn event_name(&self) -> &str {
        self.frame["hook_event_name"].text()
    }

    pub fn session(&self) -> &str {
        self.frame["session_id"].text()
    }

    /// The sub-agent that it is about. It is empty for the main agent.
    pub fn thread(&self) -> &str {
        self.frame["agent_id"].text()
    }

    /// Where the thread's shell is. It follows `cd`.
    pub fn cwd(&self) -> &str {
        self.frame["cwd"].text()
    }

    pub fn tool(&self) -> &str {
        self.frame["tool_name"].text()
    }

    /// The logs on disk that may tell of its tool call.
    pub fn transcripts(&self) -> Vec<PathBuf> {
        transcript::paths(&self.frame)
    }

    pub fn moment(&self) -> HookMoment {
        match self.event_name() {
            "UserPromptSubmit" => HookMoment::TurnBegins,
            "PreToolUse" => HookMoment::CallComes(self.tool_use()),
            "PermissionRequest" => HookMoment::Asks(self.tool_use()),
            "PostToolUse" | "PostToolUseFailure" => HookMoment::CallRan(self.tool_use()),
            "Stop" if self.awaits_tasks() => HookMoment::ThreadRests,
            "Stop" | "StopFailure" if self.thread().is_empty() => HookMoment::WorkEnds,
            "Stop" | "StopFailure" | "SubagentStop" if !self.thread().is_empty() => {
                HookMoment::ThreadRests
            }
            "Notification" if self.frame["notification_type"] == "idle_prompt" => HookMoment::Idle,
            "SessionEnd" => HookMoment::SessionEnds,
            _ => HookMoment::Other,
        }
    }

    /// What it reports at `moment`. A prompt's pause is raised by whoever waits for the answer.
    pub fn events_at(&self, moment: &HookMoment) -> Vec<Event> {
        let frame = &self.frame;
        let last_words = frame["last_assistant_message"].text();

        let mut out = Out::default();
        out.enter_thread(non_empty(self.thread()).map(ThreadId::from));

        match moment {
            HookMoment::TurnBegins => out
                .events
                .push(Event::quoting_prompt(frame["prompt"].text())),
            HookMoment::CallComes(_) => out.step_started(self.tool(), &frame["tool_input"]),
            HookMoment::Asks(_) => {}
            HookMoment::CallRan(_) => out.step(FinishedStep {
                tool: self.tool(),
                input: frame["tool_input"].clone(),
                output: frame
                    .get("tool_response")
                    .unwrap_or(&frame["error"])
                    .clone(),
                ok: self.event_name() == "PostToolUse",
            }),
            HookMoment::WorkEnds if self.event_name() == "Stop" => out.result(success(last_words)),
            HookMoment::WorkEnds => out.result(failure(frame)),
            HookMoment::ThreadRests => out.message(last_words),
            HookMoment::Idle | HookMoment::SessionEnds => out.result(interrupted()),
            HookMoment::Other => out.event(Body::Heartbeat),
        }

        out.events
    }

    /// The event that names its session, if it has one.
    pub fn session_event(&self) -> Option<Event> {
        let mut out = Out::default();
        out.session(self.session());

        out.events.pop()
    }

    /// What Claude Code waits to have decided. `project` is the folder that it started in.
    pub fn prompt(&self, project: &str) -> Option<PermissionPrompt> {
        let HookMoment::Asks(call) = self.moment() else {
            return None;
        };

        let mut request = self.frame.clone();
        request["input"] = self.frame["tool_input"].clone();

        let id = call.token.into();
        Some(PermissionPrompt::from_request(id, &request, project))
    }

    /// What `moment`, which is this call's, shows of the pause with this token and decision.
    ///
    /// Claude Code ignores a cancel that comes after the terminal's yes, and says nothing of one that
    /// it takes. So a cancel is delivered once its thread goes on, and the call has not run.
    pub fn settles(
        &self,
        moment: &HookMoment,
        token: &Value,
        decision: Option<Decision>,
    ) -> Option<Settlement> {
        let token = token_text(token);
        let is_own_thread = tokens::thread_of(&token, self.session())? == self.thread();
        let is_cancelled = decision == Some(Decision::Cancel);

        match moment {
            HookMoment::CallRan(call) if tokens::is_of_call(&token, &call.token) => {
                Some(Settlement::Withdrawn)
            }
            HookMoment::CallComes(_) | HookMoment::ThreadRests if is_cancelled && is_own_thread => {
                Some(Settlement::Delivered)
            }
            HookMoment::WorkEnds if is_cancelled => Some(Settlement::Delivered),
            HookMoment::TurnBegins
            | HookMoment::WorkEnds
            | HookMoment::ThreadRests
            | HookMoment::Idle
                if is_own_thread =>
            {
                Some(Settlement::Withdrawn)
            }
            HookMoment::SessionEnds => Some(Settlement::Withdrawn),
            HookMoment::TurnBegins
            | HookMoment::CallComes(_)
            | HookMoment::Asks(_)
            | HookMoment::CallRan(_)
            | HookMoment::WorkEnds
            | HookMoment::ThreadRests
            | HookMoment::Idle
            | HookMoment::Other => None,
        }
    }

    fn tool_use(&self) -> ToolUse {
        ToolUse {
            token: tokens::of_call(&self.frame),
            id: self.frame["tool_use_id"].non_empty_text(),
        }
    }

    fn awaits_tasks(&self) -> bool {
        let mut tasks = self.frame["background_tasks"].items().iter();

        tasks.any(|task| AWAITED_TASKS.contains(&task["type"].text()))
    }
}

/// The outcome of a `StopFailure`. Its kind gives the fault, and its words may say when a limit lifts.
fn failure(frame: &Value) -> Outcome {
    let kind = frame["error"].text();
    let summary = match frame["last_assistant_message"].non_empty_text() {
        Some(words) => format!("{kind}: {words}"),
        None => kind.into(),
    };

    failure_of(&summary, typed_fault(kind, &summary, None))
}
