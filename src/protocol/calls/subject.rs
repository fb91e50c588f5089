//! Reads a step's input for what it acts on.

use serde_json::Value;

use super::kind::CallKind;
use super::shell;
use crate::model::{FileChange, FileEdit, Object, Step, lenient, packed};
use crate::protocol::adapters::codex_edit;
use crate::protocol::edits::{self, EditInput};
use crate::protocol::json::Loose;

const COMMAND_FIELDS: &[&str] = &["command", "cmd"];
const PATH_FIELDS: &[&str] = &["file_path", "filePath", "notebook_path", "path", "dir_path"];

/// The fields that say most about any other input, the most telling first.
const TELLING_FIELDS: &[&str] = &[
    "command",
    "pattern",
    "query",
    "url",
    "subject",
    "description",
    "question",
    "skill",
    "title",
    "name",
    "message",
    "prompt",
    "plan",
];

/// What a call acts on.
#[derive(Clone, Debug, PartialEq)]
pub enum CallSubject {
    /// A shell command, without its program's wrapper.
    Command(String),
    Paths(Vec<String>),
    Words(String),
    /// No one field of its input stands for it.
    Untold,
}

/// A call's input, taken apart.
#[derive(Clone, Debug, PartialEq)]
pub struct CallGist {
    pub kind: CallKind,
    pub subject: CallSubject,
    /// Its changes to files, as far as its input shows them.
    pub edits: Vec<FileEdit>,
    /// The fields of its input that are in neither of those.
    pub other_fields: Object,
}

impl CallGist {
    pub fn of(step: &Step) -> Self {
        let parsed = object_in_text(&step.input);
        let input = parsed.as_ref().unwrap_or(&step.input);

        let mut gist = Self {
            kind: kind_of(&step.tool, input),
            subject: CallSubject::Untold,
            edits: Vec::new(),
            other_fields: Object::new(),
        };

        if matches!(gist.kind, CallKind::Edit | CallKind::Write) && gist.read_edits(input) {
            return gist;
        }

        match input {
            Value::Object(fields) => gist.read_fields(fields.clone()),
            Value::Null => {}
            bare => gist.read_bare(lenient::prose(bare)),
        }

        gist
    }

    /// Returns its edits as a unified diff, which has line numbers only if the agent gave them.
    pub fn diff(&self) -> Option<String> {
        if self.edits.is_empty() {
            return None;
        }

        Some(edits::diff_without_files(&self.edits))
    }

    /// Returns whether the input was understood as edits.
    fn read_edits(&mut self, input: &Value) -> bool {
        if let Some(EditInput { edit, other_fields }) = edits::read_any_input(input) {
            self.edits = vec![edit];
            self.other_fields = other_fields;
        } else {
            let changes = input.items().iter().filter(|it| it["path"].is_string());

            self.edits = changes.map(codex_edit).collect();
        }

        if self.edits.is_empty() {
            return false;
        }

        let paths = self.edits.iter().map(|edit| edit.path.clone());
        self.subject = CallSubject::Paths(paths.collect());

        // `codex exec` names the files, and gives no diffs.
        if input.items().iter().any(|change| change["diff"].is_null()) {
            self.edits.clear();
        } else if let [only] = self.edits.as_slice() {
            self.kind = kind_of_edit(&only.change);
        }

        true
    }

    fn read_bare(&mut self, text: String) {
        self.subject = match self.kind {
            _ if text.is_empty() => CallSubject::Untold,
            CallKind::Run => CallSubject::Command(shell::without_wrapper(&text)),
            CallKind::Read | CallKind::List | CallKind::Write => CallSubject::Paths(vec![text]),
            CallKind::Search
            | CallKind::Fetch
            | CallKind::Edit
            | CallKind::Delete
            | CallKind::Move
            | CallKind::Type
            | CallKind::Agent
            | CallKind::Plan
            | CallKind::Ask
            | CallKind::Other => CallSubject::Words(text),
        };
    }

    fn read_fields(&mut self, mut fields: Object) {
        fields.retain(|_, value| !value.is_null());

        if self.kind == CallKind::Run
            && let Some(command) = take_command(&mut fields)
        {
            self.subject = CallSubject::Command(command);
        } else if let Some(question) = first_question(&fields) {
            self.subject = CallSubject::Words(question);
        } else if let Some(words) = take_text(&mut fields, self.fields_before_paths()) {
            self.subject = CallSubject::Words(words);
        } else if let Some(path) = take_text(&mut fields, PATH_FIELDS) {
            self.subject = CallSubject::Paths(vec![path]);
        } else if let Some(words) = take_text(&mut fields, TELLING_FIELDS) {
            self.subject = CallSubject::Words(words);
        }

        self.other_fields = fields;
    }

    /// A search's path is only where it looks.
    fn fields_before_paths(&self) -> &'static [&'static str] {
        if self.kind == CallKind::Search {
            TELLING_FIELDS
        } else {
            COMMAND_FIELDS
        }
    }
}

/// Returns the command that a tool's input runs, without its wrapper, if the tool is a shell.
pub fn command_in(tool: &str, input: &Value) -> Option<String> {
    if CallKind::of_tool(tool) != CallKind::Run {
        return None;
    }

    match input {
        Value::Object(fields) => take_command(&mut fields.clone()),
        other => Some(shell::without_wrapper(other.as_str()?)),
    }
}

/// ACP has only one kind, `other`, for the tools that keep a plan or begin a sub-agent.
pub(super) fn kind_of(tool: &str, input: &Value) -> CallKind {
    let is_unnamed = matches!(tool, "other" | "think");

    if is_unnamed && input["todos"].is_array() {
        CallKind::Plan
    } else if is_unnamed && input["subagent_type"].is_string() {
        CallKind::Agent
    } else {
        CallKind::of_tool(tool)
    }
}

fn kind_of_edit(change: &FileChange) -> CallKind {
    match change {
        FileChange::Write(_) => CallKind::Write,
        FileChange::Delete(_) => CallKind::Delete,
        FileChange::ReplaceInTurn(_)
        | FileChange::ReplaceAtOnce(_)
        | FileChange::Cell(_)
        | FileChange::Patch { .. } => CallKind::Edit,
    }
}

/// AG-UI gives a call's arguments as a string of JSON.
fn object_in_text(input: &Value) -> Option<Value> {
    let text = input.as_str()?;
    if !text.starts_with('{') {
        return None;
    }

    packed::parse(text).ok()
}

/// Takes a command that is a line, or a list of words.
fn take_command(fields: &mut Object) -> Option<String> {
    if let Some(line) = take_text(fields, COMMAND_FIELDS) {
        return Some(shell::without_wrapper(&line));
    }

    let words = fields.get("command")?.as_array()?;
    let line = shlex::try_join(words.iter().map(Loose::text)).ok()?;
    fields.shift_remove("command");

    Some(shell::without_wrapper(&line))
}

fn first_question(fields: &Object) -> Option<String> {
    fields.get("questions")?[0]["question"].non_empty_text()
}

/// Takes the first of these fields that holds any text.
fn take_text(fields: &mut Object, names: &[&str]) -> Option<String> {
    for name in names {
        if let Some(text) = fields.get(*name).and_then(Loose::non_empty_text) {
            fields.shift_remove(*name);
            return Some(text);
        }
    }

    None
}
