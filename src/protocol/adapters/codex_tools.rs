//! The tool calls of Codex, which its app server and `codex exec` spell differently.

use serde_json::Value;

use crate::protocol::json::Loose;

// Codex names no tool for these, so the names are ours.
pub const SHELL_TOOL: &str = "shell";
pub const EDIT_TOOL: &str = "edit";
pub const SEARCH_TOOL: &str = "search";

/// An item that is a tool call.
pub struct ToolItem<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
}

impl<'a> ToolItem<'a> {
    /// Reads an item of the app server.
    pub fn of_app_server(item: &'a Value) -> Option<Self> {
        match item["type"].text() {
            "commandExecution" => Some(Self::new(SHELL_TOOL, &item["command"])),
            "fileChange" => Some(Self::new(EDIT_TOOL, &item["changes"])),
            "mcpToolCall" | "dynamicToolCall" => {
                Some(Self::new(item["tool"].as_str()?, &item["arguments"]))
            }
            "webSearch" => Some(Self::new(SEARCH_TOOL, &item["query"])),
            _ => None,
        }
    }

    /// Reads an item of `codex exec`.
    pub fn of_exec(item: &'a Value) -> Option<Self> {
        match item["type"].text() {
            "command_execution" => Some(Self::new(SHELL_TOOL, &item["command"])),
            "file_change" => Some(Self::new(EDIT_TOOL, &item["changes"])),
            "mcp_tool_call" => Some(Self::new(item["tool"].as_str()?, &item["arguments"])),
            "web_search" => Some(Self::new(SEARCH_TOOL, &item["query"])),
            _ => None,
        }
    }

    fn new(tool: &'a str, input: &'a Value) -> Self {
        Self { tool, input }
    }
}
