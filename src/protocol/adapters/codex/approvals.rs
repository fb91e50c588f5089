//! The two things for which Codex asks leave.

use serde_json::Value;

use crate::model::{ToolAction, lenient, words};
use crate::protocol::adapters::codex_tools::{EDIT_TOOL, SHELL_TOOL};
use crate::protocol::approval::{Approval, tool_call};
use crate::protocol::json::Loose;

/// Asks leave to run the command in a request's `params`.
pub fn for_command(params: &Value) -> Approval {
    let command = lenient::prose(&params["command"]);
    let cwd = params["cwd"].non_empty_text();

    Approval::to_run(SHELL_TOOL, command, cwd.as_deref())
}

/// Asks leave to make the `changes` of a `fileChange` item.
pub fn for_changes(changes: &[Value]) -> Approval {
    let paths: Vec<String> = changes
        .iter()
        .map(|change| change["path"].text().to_owned())
        .collect();

    Approval {
        message: format!("wants to change {}:", paths.join(", ")),
        detail: changes.iter().map(unified_diff).collect(),
        call: tool_call(EDIT_TOOL, None, ToolAction::Edit { paths }),
    }
}

/// The change as a unified diff. For a new or deleted file, its `diff` holds the bare content.
fn unified_diff(change: &Value) -> String {
    let path = change["path"].text();
    let diff = change["diff"].text();
    let kind = &change["kind"];

    match kind["type"].text() {
        "add" => words::diff(path, "", diff),
        "delete" => words::diff(path, diff, ""),
        _ => {
            let new_path = kind["move_path"].as_str().unwrap_or(path);

            format!("--- {path}\n+++ {new_path}\n{}\n", diff.trim_end())
        }
    }
}
