//! The sub-agents, workflows and commands that Claude Code has running in the background.

use serde_json::Value;

use crate::model::{Fault, Outcome};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::{FinishedStep, Out};
use crate::protocol::outcome::failure_of;

/// The kinds of task that a run waits for. A shell or a monitor may never end.
const AWAITED_TYPES: &[&str] = &["local_agent", "local_workflow", "agent", "workflow"];

/// A task in one of these states does nothing more by itself.
const RESTING_STATES: &[&str] = &["completed", "failed", "killed", "stopped", "paused"];

/// Between turns, Claude stops a task by itself only when its budget is spent, and gives no result.
const STOPPED: &str = "its sub-agents were stopped in mid-work, at --max-budget-usd";

/// What stands for the tool, in the step that tells of a failed task.
const TASK_STEP: &str = "background task";

#[derive(Default)]
pub struct Tasks {
    live: InFlight<()>,
    /// Those that are live, or were.
    known: InFlight<()>,
    /// The shells and monitors that are live. The end of one starts a turn too.
    commands: InFlight<()>,
    /// The bad end of one, on which the main agent has not had its say.
    casualty: Option<Outcome>,
    /// Claude sends the whole list at each change, so its starts need not be followed.
    is_listed: bool,
    /// One has ended, or will, and the main agent has not been seen to hear of it.
    has_news: bool,
    /// The tokens and tool calls of each task, when it last told of them.
    efforts: InFlight<u64>,
}

impl Tasks {
    pub fn is_any_live(&self) -> bool {
        !self.live.is_empty()
    }

    pub fn is_any_command_live(&self) -> bool {
        !self.commands.is_empty()
    }

    /// Whether the end of a task may yet start a turn.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    /// Records that a sub-agent is at work, which one that was never listed shows in no other way.
    pub fn expect_news(&mut self) {
        self.has_news = true;
    }

    /// Records that the main agent has been told of every task that has ended.
    pub fn clear_news(&mut self) {
        self.has_news = false;
    }

    /// Takes a `background_tasks_changed` frame, which lists every live task.
    pub fn listed(&mut self, frame: &Value) {
        let mut before = self.live.take_all();
        before.extend(self.commands.take_all());

        for task in frame["tasks"].items() {
            if is_awaited(task) {
                self.add(&task["task_id"]);
            } else if task["ambient"] != true {
                self.commands.insert(&task["task_id"], ());
            }
        }

        self.is_listed = true;
        self.has_news |= before.iter().any(|task| !self.is_listed_now(&task.id));
    }

    /// Takes a `task_started` frame.
    pub fn started(&mut self, frame: &Value) {
        if !self.is_listed && is_awaited(frame) {
            self.add(&frame["task_id"]);
        }
    }

    /// Takes a `task_updated` frame.
    pub fn updated(&mut self, frame: &Value) {
        if RESTING_STATES.contains(&frame["patch"]["status"].text()) {
            self.ended(&frame["task_id"]);
        }
    }

    /// Takes a `task_notification` frame, which says how a task has ended.
    pub fn notified(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["task_id"];
        let summary = frame["summary"].as_str().unwrap_or("a sub-agent failed");

        self.ended(id);

        if self.known.get(id).is_none() {
            return;
        }

        if frame["status"] == "stopped" {
            self.casualty = Some(failure_of(STOPPED, Some(Fault::Budget)));
        } else if frame["status"] == "failed" {
            self.casualty = Some(failure_of(summary, None));

            out.step(FinishedStep {
                tool: TASK_STEP,
                input: id.clone(),
                output: summary.into(),
                ok: false,
            });
        }
    }

    /// Takes the outcome of a task that has ended badly since this was last asked.
    pub fn take_casualty(&mut self) -> Option<Outcome> {
        self.casualty.take()
    }

    pub fn ended(&mut self, id: &Value) {
        self.has_news |= self.live.remove(id).is_some();
        self.has_news |= self.commands.remove(id).is_some();
    }

    /// Takes a `task_progress` frame, which is all that is seen of a workflow's agents. One that
    /// repeats its figures shows no work.
    pub fn progressed(&mut self, frame: &Value, out: &mut Out) {
        let id = &frame["task_id"];
        let tokens = frame["usage"]["total_tokens"].count();
        let effort = tokens.saturating_add(frame["usage"]["tool_uses"].count());

        if self.efforts.get(id).copied().unwrap_or(0) != effort {
            self.efforts.insert(id, effort);
            out.at_work();
        }
    }

    fn is_listed_now(&self, id: &Value) -> bool {
        self.live.get(id).is_some() || self.commands.get(id).is_some()
    }

    fn add(&mut self, id: &Value) {
        self.live.insert(id, ());
        self.known.insert(id, ());
    }
}

fn is_awaited(task: &Value) -> bool {
    if task["ambient"] == true {
        return false;
    }

    match task["task_type"].as_str() {
        Some(kind) => AWAITED_TYPES.contains(&kind),
        None => task["subagent_type"].is_string(),
    }
}
