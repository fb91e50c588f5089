//! The tool calls in Codex's log, which has them as the model wrote and read them.

use serde_json::{Value, json};

use super::story::Story;
use crate::model::packed;
use crate::protocol::adapters::codex_tools::{EDIT_TOOL, SHELL_TOOL, STDIN_TOOL};
use crate::protocol::calls::command_in;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::{Loose, content_text};
use crate::protocol::out::{FinishedStep, StepDetails};

/// How the line begins that gives a command's exit code.
const EXIT_LINES: &[&str] = &["Process exited with code ", "Exit code: "];

/// The line after which a command's own output comes.
const OUTPUT_LINE: &str = "\nOutput:\n";

/// What Codex's first line says of a call that it did not carry out.
const FAILURES: &[&str] = &["aborted by user", "rejected", "failed"];

#[derive(Default)]
pub struct LoggedCalls {
    running: InFlight<LoggedCall>,
}

struct LoggedCall {
    tool: String,
    input: Value,
}

impl LoggedCalls {
    pub fn started(&mut self, item: &Value, story: &mut Story) {
        let Some(mut call) = LoggedCall::of(item) else {
            return;
        };

        story.work().step_started(&call.tool, &call.input);

        packed::shrink(&mut call.input);
        self.running.insert(&item["call_id"], call);
    }

    pub fn ended(&mut self, item: &Value, story: &mut Story) {
        let Some(call) = self.running.remove(&item["call_id"]) else {
            return;
        };
        let (output, exit_code) = output_of(&content_text(&item["output"]));

        let first_line = output.lines().next().unwrap_or_default();
        let ok = match exit_code {
            Some(code) => code == 0,
            None => !FAILURES.iter().any(|words| first_line.contains(words)),
        };

        let step = FinishedStep {
            tool: &call.tool,
            input: packed::unshrunk(call.input),
            output: output.into(),
            ok,
        };
        let details = StepDetails {
            exit_code,
            ..StepDetails::default()
        };

        // The output of a call that was interrupted may come after its turn.
        story.aside().detailed_step(step, details);
    }
}

impl LoggedCall {
    /// Reads a call under the name that it has live. One that only polls is none.
    fn of(item: &Value) -> Option<Self> {
        let name = item["name"].text();
        let arguments = packed::parse(item["arguments"].text());
        let arguments = arguments.unwrap_or_else(|_| item["input"].clone());

        let (tool, input) = match name {
            "exec_command" | "shell" | "shell_command" => {
                let command = command_in(SHELL_TOOL, &arguments);

                (SHELL_TOOL, command.map_or(arguments, Value::from))
            }
            "write_stdin" => (STDIN_TOOL, arguments["chars"].non_empty_text()?.into()),
            "apply_patch" => {
                let patch = arguments.as_str().unwrap_or(arguments["input"].text());

                (EDIT_TOOL, changes_in(patch).into())
            }
            "wait" | "wait_agent" | "list_agents" => return None,
            _ => (name, arguments),
        };

        Some(Self {
            tool: tool.into(),
            input,
        })
    }
}

/// Returns what a call printed, without Codex's own heading, and its exit code if it has one.
fn output_of(text: &str) -> (String, Option<i64>) {
    if let Ok(wrapped) = packed::parse(text)
        && let Some(code) = wrapped["metadata"]["exit_code"].as_i64()
    {
        return (wrapped["output"].text().to_owned(), Some(code));
    }

    let (heading, output) = text.split_once(OUTPUT_LINE).unwrap_or((text, text));
    let code_in = |line: &str| {
        let mut codes = EXIT_LINES.iter().filter_map(|it| line.strip_prefix(it));

        codes.next()?.parse().ok()
    };

    match heading.lines().find_map(code_in) {
        Some(code) => (output.to_owned(), Some(code)),
        None => (text.to_owned(), None),
    }
}

/// One file's part of a patch.
struct PatchedFile<'a> {
    path: &'a str,
    kind: &'static str,
    moved_to: Option<&'a str>,
    lines: String,
}

/// Returns a patch's changes as the app server gives them.
fn changes_in(patch: &str) -> Vec<Value> {
    const HEADINGS: [(&str, &str); 3] = [
        ("*** Add File: ", "add"),
        ("*** Delete File: ", "delete"),
        ("*** Update File: ", "update"),
    ];

    let mut files: Vec<PatchedFile> = Vec::new();

    for line in patch.lines() {
        let begins_file = |(heading, kind): &(&str, &'static str)| {
            Some(PatchedFile {
                path: line.strip_prefix(heading)?,
                kind,
                moved_to: None,
                lines: String::new(),
            })
        };

        if let Some(file) = HEADINGS.iter().find_map(begins_file) {
            files.push(file);
        } else if let Some(file) = files.last_mut() {
            file.add(line);
        }
    }

    files.iter().map(PatchedFile::to_change).collect()
}

impl<'a> PatchedFile<'a> {
    fn add(&mut self, line: &'a str) {
        if let Some(path) = line.strip_prefix("*** Move to: ") {
            self.moved_to = Some(path);
        }
        if line.starts_with("*** ") {
            return;
        }

        // A new file is given as its bare content.
        let line = match line.strip_prefix('+') {
            Some(content) if self.kind == "add" => content,
            Some(_) | None => line,
        };
        self.lines.extend([line, "\n"]);
    }

    fn to_change(&self) -> Value {
        json!({
            "path": self.path,
            "kind": {"type": self.kind, "move_path": self.moved_to},
            "diff": self.lines,
        })
    }
}
