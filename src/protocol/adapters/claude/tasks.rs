//! The sub-agents and workflows that Claude Code has running in the background.

use serde_json::Value;

use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// The kinds of task that a run waits for. A shell or a monitor may never end.
const AWAITED_TYPES: &[&str] = &["local_agent", "local_workflow", "agent", "workflow"];

/// A task in one of these states does nothing more by itself.
const RESTING_STATES: &[&str] = &["completed", "failed", "killed", "stopped", "paused"];

#[derive(Default)]
pub struct Tasks {
    live: InFlight<()>,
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
        let before = self.live.take_all();

        for task in frame["tasks"].items() {
            if is_awaited(task) {
                self.live.insert(&task["task_id"], ());
            }
        }

        self.is_listed = true;
        self.has_news |= before.iter().any(|task| self.live.get(&task.id).is_none());
    }

    /// Takes a `task_started` frame.
    pub fn started(&mut self, frame: &Value) {
        if !self.is_listed && is_awaited(frame) {
            self.live.insert(&frame["task_id"], ());
        }
    }

    /// Takes a `task_updated` frame.
    pub fn updated(&mut self, frame: &Value) {
        if RESTING_STATES.contains(&frame["patch"]["status"].text()) {
            self.ended(&frame["task_id"]);
        }
    }

    pub fn ended(&mut self, id: &Value) {
        self.has_news |= self.live.remove(id).is_some();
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
