//! Reads a step's output for what its tool gave, without the agent program's own words around that.

use serde_json::Value;

use super::kind::CallKind;
use crate::model::{Step, packed};
use crate::protocol::json::{Loose, content_text, non_empty};

/// What Codex, Pi and Claude Code give in place of an output that is empty.
const NOTHING: &[&str] = &[
    "completed",
    "failed",
    "declined",
    "interrupted",
    "(no output)",
    "(Bash completed with no output)",
];

/// How Claude Code begins the output of a command that failed.
const CLAUDE_EXIT: &str = "Exit code ";
/// How Pi ends it.
const PI_EXIT: &str = "Command exited with code ";

/// What a call gave.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallOutput {
    pub text: String,
    pub exit_code: Option<i64>,
}

impl CallOutput {
    pub fn of(step: &Step) -> Self {
        let whole = text_of(&step.output);
        let mut text = without_error_tags(&whole);
        let mut exit_code = step.exit_code;

        if step.ok == Some(false)
            && CallKind::of_tool(&step.tool) == CallKind::Run
            && let Some((code, rest)) = split_exit_code(text)
        {
            exit_code = Some(code);
            text = rest;
        }

        if NOTHING.contains(&text.trim()) {
            text = "";
        }

        // Gemini CLI pads each line to the width of its terminal.
        let lines = text.lines().flat_map(|line| ["\n", line.trim_end()]);

        Self {
            text: lines.skip(1).collect(),
            exit_code,
        }
    }
}

fn text_of(output: &Value) -> String {
    if let Some(text) = output.as_str() {
        return text.to_owned();
    }
    if output.is_null() {
        return String::new();
    }

    // A hook is given a command's two streams.
    if output["stdout"].is_string() {
        let streams = ["stdout", "stderr"].map(|name| output[name].non_empty_text());
        let streams: Vec<String> = streams.into_iter().flatten().collect();

        return streams.join("\n");
    }

    non_empty(content_text(&output["content"])).unwrap_or_else(|| packed::pretty(output))
}

fn without_error_tags(text: &str) -> &str {
    let inner = text.strip_prefix("<tool_use_error>");

    inner
        .and_then(|inner| inner.strip_suffix("</tool_use_error>"))
        .unwrap_or(text)
}

/// Returns the exit code that a command's output names, and the rest of it.
fn split_exit_code(text: &str) -> Option<(i64, &str)> {
    if let Some(after) = text.strip_prefix(CLAUDE_EXIT) {
        let (code, rest) = after.split_once('\n').unwrap_or((after, ""));

        return Some((code.trim().parse().ok()?, rest));
    }

    let (rest, code) = text.rsplit_once(PI_EXIT)?;

    Some((code.trim().parse().ok()?, rest.trim_end()))
}
