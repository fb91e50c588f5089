//! The tool calls of Codex, which its app server and `codex exec` spell differently.

use serde_json::{Value, json};

use crate::model::FileEdit;
use crate::protocol::json::Loose;
use crate::protocol::out::{FinishedStep, StepDetails};

// Codex names no tool for these, so the names are ours.
pub const SHELL_TOOL: &str = "shell";
pub const STDIN_TOOL: &str = "stdin";
pub const EDIT_TOOL: &str = "edit";
const SEARCH_TOOL: &str = "search";
const SPAWN_TOOL: &str = "spawnAgent";
const VIEW_TOOL: &str = "view image";
const DRAW_TOOL: &str = "make image";

/// Calls that only look at sub-agents. Repeating one is no loop, so they are no steps.
const POLLS: &[&str] = &["wait", "listAgents", "list_agents"];

/// An item that is a tool call.
pub struct ToolItem<'a> {
    pub tool: &'a str,
    pub input: Value,
    item: &'a Value,
}

impl<'a> ToolItem<'a> {
    /// Reads an item, in either spelling.
    pub fn of(item: &'a Value) -> Option<Self> {
        let call = |tool, input| Some(Self { tool, input, item });

        match item["type"].text() {
            "commandExecution" | "command_execution" => call(SHELL_TOOL, item["command"].clone()),
            "fileChange" | "file_change" => call(EDIT_TOOL, item["changes"].clone()),
            "mcpToolCall" | "mcp_tool_call" | "dynamicToolCall" => {
                call(item["tool"].as_str()?, item["arguments"].clone())
            }
            "webSearch" | "web_search" => call(SEARCH_TOOL, item["query"].clone()),
            "imageView" => call(VIEW_TOOL, item["path"].clone()),
            "imageGeneration" => call(DRAW_TOOL, item["revisedPrompt"].clone()),
            "collabAgentToolCall" | "collab_tool_call" if !POLLS.contains(&item["tool"].text()) => {
                call(item["tool"].as_str()?, item["prompt"].clone())
            }
            "subAgentActivity" if item["kind"] == "started" => {
                call(SPAWN_TOOL, item["agentPath"].clone())
            }
            _ => None,
        }
    }

    /// The step of an item that has completed.
    pub fn into_step(self) -> FinishedStep<'a> {
        FinishedStep {
            output: self.output(),
            ok: self.has_succeeded(),
            tool: self.tool,
            input: self.input,
        }
    }

    /// What else is known of an item that has completed.
    pub fn details(&self) -> StepDetails {
        let exit_code = first_of(self.item, &["exitCode", "exit_code"]);

        StepDetails {
            exit_code: exit_code.and_then(|code| code.as_i64()),
            ..StepDetails::default()
        }
    }

    fn output(&self) -> Value {
        let item = self.item;

        if let Some(agents) = first_of(item, &["receiverThreadIds", "receiver_thread_ids"]) {
            return json!({"agents": agents});
        }

        // An image's `result` is the image itself.
        let fields: &[&str] = if self.tool == DRAW_TOOL {
            &["savedPath", "failure"]
        } else {
            &[
                "aggregatedOutput",
                "aggregated_output",
                "result",
                "contentItems",
            ]
        };

        first_of(item, fields)
            .or_else(|| item["error"]["message"].non_null())
            .unwrap_or_else(|| item["status"].clone())
    }

    fn has_succeeded(&self) -> bool {
        let item = self.item;

        let has_failed = matches!(item["status"].text(), "failed" | "declined" | "interrupted");
        let exit_code = first_of(item, &["exitCode", "exit_code"]);

        !has_failed && item["success"] != false && exit_code.is_none_or(|code| code == 0)
    }
}

/// Reads one of the `changes` of an item. For a new or deleted file, its `diff` holds the bare content.
pub fn edit_of(change: &Value) -> FileEdit {
    let path = change["path"].text();
    let diff = change["diff"].text();
    let kind = &change["kind"];

    match kind["type"].text() {
        "add" => FileEdit::written(path, diff),
        "delete" => FileEdit::deleted(path, diff),
        _ => FileEdit::patched(path, kind["move_path"].as_str(), diff),
    }
}

/// The first of these fields that is not null.
fn first_of(item: &Value, fields: &[&str]) -> Option<Value> {
    fields.iter().find_map(|field| item[field].non_null())
}
