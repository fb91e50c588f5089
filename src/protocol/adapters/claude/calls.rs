//! Tool calls, from their start to their result, and those that were denied.

use std::collections::BTreeSet;
use std::mem;

use serde_json::Value;

use crate::model::{FileEdit, ThreadId, limits, packed};
use crate::protocol::edits::diff_without_files;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::{FinishedStep, MOST_DENIED, Out, StepDetails, UNNAMED_TOOL};
use crate::text;

#[derive(Default)]
pub struct ClaudeCalls {
    /// Those that have no result yet.
    running: InFlight<RunningCall>,
    /// Those that were put to the operator. Claude lists their denials with those that nobody saw.
    asked: InFlight<()>,
    /// The tools that Claude has refused without the operator being asked.
    denied: BTreeSet<String>,
}

struct RunningCall {
    tool: String,
    input: Value,
    thread: Option<ThreadId>,
}

impl ClaudeCalls {
    /// Takes a `tool_use` block.
    pub fn started(&mut self, block: &Value, thread: Option<ThreadId>, out: &mut Out) {
        let call = RunningCall {
            tool: block["name"].text().into(),
            input: packed::shrunk(&block["input"]),
            thread,
        };

        out.step_started(&call.tool, &block["input"]);
        self.running.insert(&block["id"], call);
    }

    /// Takes a `tool_result` block, and its frame's own account of that `result`.
    pub fn ended(&mut self, block: &Value, result: &Value, out: &mut Out) {
        let call = self.running.remove(&block["tool_use_id"]);
        let call = call.unwrap_or_else(|| RunningCall {
            tool: UNNAMED_TOOL.into(),
            input: Value::Null,
            thread: None,
        });

        let step = FinishedStep {
            tool: &call.tool,
            input: packed::unshrunk(call.input),
            output: content_text(&block["content"]).into(),
            ok: block["is_error"] != true,
        };
        let details = StepDetails {
            diff: diff_in(result),
            ..StepDetails::default()
        };

        out.detailed_step(step, details);
    }

    /// The sub-agent that made a call which is still running.
    pub fn thread_of(&self, id: &Value) -> Option<ThreadId> {
        self.running.get(id)?.thread.clone()
    }

    /// A sub-agent that waits on an MCP server. A server's question does not say whose call it is about.
    pub fn thread_in_mcp_call(&self) -> Option<ThreadId> {
        let mut calls = self
            .running
            .items()
            .filter(|it| it.tool.starts_with("mcp__"));

        calls.find_map(|call| call.thread.clone())
    }

    pub fn put_to_operator(&mut self, id: &Value) {
        self.asked.insert(id, ());
    }

    /// Takes a `permission_denied` frame, or one of a result's `permission_denials`.
    pub fn denied(&mut self, denial: &Value) {
        if self.asked.get(&denial["tool_use_id"]).is_none()
            && self.denied.len() < MOST_DENIED
            && let Some(tool) = denial["tool_name"].non_empty_text()
        {
            self.denied.insert(tool);
        }
    }

    /// The tools that were denied unseen since this was last asked, sorted and named once each.
    pub fn take_denied(&mut self) -> Vec<String> {
        mem::take(&mut self.denied).into_iter().collect()
    }
}

/// Returns the diff of an edit that has been made, which has the line numbers that its input lacks.
fn diff_in(result: &Value) -> Option<String> {
    let mut hunks = String::new();

    for hunk in result["structuredPatch"].items() {
        let [old_start, old_lines, new_start, new_lines] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|name| hunk[name].count());
        hunks += &format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n");

        hunks += &lines_of(hunk);
    }

    if hunks.is_empty() || hunks.len() > limits::DIFF_FROM_FILES {
        return None;
    }

    let edit = FileEdit::patched(result["filePath"].as_str()?, None, &hunks);

    Some(diff_without_files(&[edit]))
}

/// Returns a hunk's lines. They come from a file, which may hold secrets that we do not know.
fn lines_of(hunk: &Value) -> String {
    let lines = hunk["lines"].items().iter();
    let (marks, texts): (Vec<&str>, Vec<&str>) = lines
        .filter_map(|line| line.text().split_at_checked(1))
        .unzip();

    let mut shown = String::new();
    for (mark, text) in marks.iter().zip(text::hide_in_file(&texts)) {
        shown += &format!("{mark}{text}\n");
    }

    shown
}
