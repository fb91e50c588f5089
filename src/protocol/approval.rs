//! A request to use a tool: what it does, and how it reads on a pause card.

use serde_json::Value;

use super::edits::{self, EditInput};
use super::json::{Loose, non_empty};
use crate::model::{FileEdit, Question, ToolAction, ToolCall, packed};

/// The `reason` of a pause that asks for a yes or a no.
pub const APPROVAL: &str = "approval";
/// The `reason` of a pause that asks for a choice or for text.
pub const QUESTION: &str = "question";
/// The `reason` of a pause that `dogwatch ask` raises.
pub const ASK: &str = "ask";

pub const ALLOW_ONCE: &str = "allow once";
pub const ALLOW_SESSION: &str = "allow for this session";

/// What the agent is told of a cancel that came with no note.
pub const DECLINED: &str = "The operator declined this call.";

/// Tools that change a file whatever else their input holds, in lower case.
const EDIT_TOOLS: &[&str] = &["write", "edit", "multiedit", "notebookedit"];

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
            call: ToolCall::new(tool, cwd, ToolAction::Run { command }),
            message,
        }
    }

    /// Asks leave to make `edits`. The pause's source draws the detail again, against the files.
    pub fn to_change(tool: &str, edits: Vec<FileEdit>, cwd: Option<&str>) -> Self {
        let paths: Vec<String> = edits.iter().map(|edit| edit.path.clone()).collect();
        let message = format!("wants to change {}:", paths.join(", "));
        let detail = edits::diff_without_files(&edits);

        let mut call = ToolCall::new(tool, cwd, ToolAction::Edit { paths });
        call.undrawn_edits = edits;

        Self {
            call,
            message,
            detail,
        }
    }

    /// Asks leave for a call whose meaning has to be read from its input.
    pub fn for_input(tool: &str, input: &Value, cwd: Option<&str>) -> Self {
        match Intent::of(tool, input) {
            Intent::Run { command } => {
                Self::to_run(tool, command.into(), cwd).with_other_fields(input, &["command"])
            }
            Intent::Edit(EditInput { edit, other_fields }) => {
                let mut approval = Self::to_change(tool, vec![edit], cwd);
                approval.call.other_fields = other_fields;
                approval
            }
            Intent::Other => Self {
                call: ToolCall::new(tool, cwd, ToolAction::Other),
                message: format!("wants to use {tool}:"),
                detail: packed::pretty(input),
            },
        }
    }

    /// Puts every field of `input` on the card, but for nulls and those that are `shown` already.
    pub fn with_other_fields(mut self, input: &Value, shown: &[&str]) -> Self {
        for (name, value) in input.as_object().into_iter().flatten() {
            if !value.is_null() && !shown.contains(&name.as_str()) {
                self.call.other_fields.insert(name.clone(), value.clone());
            }
        }

        self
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

/// What a tool's input shows that it will do.
enum Intent<'a> {
    Run { command: &'a str },
    Edit(EditInput),
    Other,
}

impl<'a> Intent<'a> {
    fn of(tool: &str, input: &'a Value) -> Self {
        // An MCP server may mean anything by `command` or `path`.
        if tool.starts_with("mcp") {
            return Self::Other;
        }

        let command = input["command"].text();
        let is_edit_tool = EDIT_TOOLS.contains(&tool.to_lowercase().as_str());

        if !command.is_empty() && !is_edit_tool {
            return Self::Run { command };
        }

        match edits::read_input(input) {
            Some(edit) => Self::Edit(edit),
            None => Self::Other,
        }
    }
}
