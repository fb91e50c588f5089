//! A request to use a tool: what it does, and how it reads on a pause card.

use std::slice;

use serde_json::Value;

use super::json::{Loose, non_empty};
use crate::model::{Question, ToolAction, ToolCall, words};

/// The `reason` of a pause that asks for a yes or a no.
const APPROVAL: &str = "approval";
/// The `reason` of a pause that asks for a choice or for text.
pub const QUESTION: &str = "question";

pub const ALLOW_ONCE: &str = "allow once";
pub const ALLOW_SESSION: &str = "allow for this session";

/// What the agent is told of a cancel that came with no note.
pub const DECLINED: &str = "The operator declined this call.";

/// A tool call, and the words in which it is put to the operator.
pub struct Approval {
    pub call: ToolCall,
    /// The sentence that follows the agent's name.
    pub message: String,
    /// A command, a diff, or else the input itself.
    pub detail: String,
}

impl Approval {
    /// Asks leave to run `command`.
    pub fn to_run(tool: &str, command: String, cwd: Option<&str>) -> Self {
        let message = match cwd {
            Some(cwd) => format!("wants to run, in {cwd}:"),
            None => "wants to run:".into(),
        };

        Self {
            detail: command.clone(),
            call: tool_call(tool, cwd, ToolAction::Run { command }),
            message,
        }
    }

    /// Asks leave for a call whose meaning has to be read from its input.
    pub fn for_input(tool: &str, input: &Value, cwd: Option<&str>) -> Self {
        match Intent::of(tool, input) {
            Intent::Run { command } => Self::to_run(tool, command.into(), cwd),
            Intent::Edit(edit) => Self {
                call: tool_call(tool, cwd, edit.action()),
                message: edit.message(),
                detail: edit.diff(),
            },
            Intent::Other => Self {
                call: tool_call(tool, cwd, ToolAction::Other),
                message: format!("wants to use {tool}:"),
                detail: format!("{input:#}"),
            },
        }
    }

    /// The pause, with no options and no input to edit.
    pub fn into_question(self, token: &Value) -> Question {
        Question {
            tool_call: Some(Box::new(self.call)),
            ..confirmation(token, self.message, self.detail)
        }
    }
}

/// A pause that asks for a yes or a no, and names no tool call.
pub fn confirmation(token: &Value, message: String, detail: String) -> Question {
    Question {
        resume_token: token.clone(),
        reason: Some(APPROVAL.into()),
        message: Some(message),
        detail: non_empty(detail),
        ..Question::default()
    }
}

/// The options of an approval that can also be given for the rest of the session.
pub fn session_options() -> Vec<String> {
    vec![ALLOW_ONCE.into(), ALLOW_SESSION.into()]
}

/// A call of `tool` that does `action` in the folder `cwd`, if that is known.
pub fn tool_call(tool: &str, cwd: Option<&str>, action: ToolAction) -> ToolCall {
    ToolCall {
        tool: tool.into(),
        cwd: cwd.map(String::from),
        action,
        title: None,
    }
}

/// What a tool's input shows that it will do.
enum Intent<'a> {
    Run { command: &'a str },
    Edit(FileEdit<'a>),
    Other,
}

impl<'a> Intent<'a> {
    fn of(tool: &str, input: &'a Value) -> Self {
        // An MCP server may mean anything by `command` or `path`.
        if tool.starts_with("mcp") {
            return Self::Other;
        }

        let command = input["command"].text();
        if !command.is_empty() {
            return Self::Run { command };
        }

        match FileEdit::of(input) {
            Some(edit) => Self::Edit(edit),
            None => Self::Other,
        }
    }
}

/// Changes to one file, as Claude Code and Pi spell them.
struct FileEdit<'a> {
    path: &'a str,
    replacements: Vec<Replacement<'a>>,
    replaces_all: bool,
}

struct Replacement<'a> {
    /// Empty where a whole file is written.
    old: &'a str,
    new: &'a str,
}

impl<'a> FileEdit<'a> {
    /// Reads an input that names a file, and gives new text in each of its edits.
    fn of(input: &'a Value) -> Option<Self> {
        let path = first_text(input, &["file_path", "path"])?;
        let edits = match &input["edits"] {
            Value::Array(edits) => edits.as_slice(),
            _ => slice::from_ref(input),
        };

        let mut replacements = Vec::new();
        for edit in edits {
            replacements.push(Replacement {
                old: first_text(edit, &["old_string", "oldText"]).unwrap_or_default(),
                new: first_text(edit, &["new_string", "newText", "content"])?,
            });
        }

        Some(Self {
            path,
            replacements,
            replaces_all: input["replace_all"] == true,
        })
    }

    fn action(&self) -> ToolAction {
        ToolAction::Edit {
            paths: vec![self.path.into()],
        }
    }

    fn message(&self) -> String {
        if self.replaces_all {
            format!("wants to change {}, wherever this occurs:", self.path)
        } else {
            format!("wants to change {}:", self.path)
        }
    }

    fn diff(&self) -> String {
        self.replacements
            .iter()
            .map(|replacement| words::diff(self.path, replacement.old, replacement.new))
            .collect()
    }
}

/// The first of these fields that is a string.
fn first_text<'a>(object: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| object[name].as_str())
}
