//! Puts all that an agent says of a tool call on its pause card.

use std::path::Path;

use std::borrow::Cow;

use serde_json::Value;

use super::calls;
use super::program::AcpProgram;
use crate::model::{FileEdit, Object, ToolAction, ToolCall, lenient, packed};
use crate::protocol::approval::Approval;
use crate::protocol::json::{Loose, content_text, non_empty};
use crate::protocol::out::UNNAMED_TOOL;

const COMMAND_FIELDS: &[&str] = &["command", "cmd"];
const FOLDER_FIELDS: &[&str] = &["cwd", "workdir", "dir_path", "directory"];

/// The fields of an edit's input that its diff shows.
const EDIT_FIELDS: &[&str] = &[
    "path",
    "file_path",
    "filePath",
    "filepath",
    "content",
    "diff",
    "old_string",
    "new_string",
    "oldString",
    "newString",
];

/// How Gemini CLI begins the text of a command that names its folder, and of one that does not.
const GEMINI_FOLDER_MARKS: &[&str] = &["[in ", "[current working directory "];

/// Returns the card for `call`. `cwd` is the session's folder.
pub fn approval(call: &Value, cwd: Option<&str>, program: AcpProgram) -> Approval {
    let tool = calls::tool(call);
    let edits = edits(call);
    let command = command(&call["rawInput"]);

    let runs_command = tool == "execute" || (tool == UNNAMED_TOOL && command.is_some());

    let mut approval = if runs_command {
        to_run(call, command, folder(call, cwd, program).as_deref())
    } else if edits.is_empty() {
        to_use(call, cwd)
    } else {
        to_change(call, edits, cwd)
    };

    add_what_is_not_shown(&mut approval, call);

    approval
}

fn to_run(call: &Value, command: Option<String>, folder: Option<&str>) -> Approval {
    let input = &call["rawInput"];
    let title = call["title"].non_empty_text();

    let mut shown = Vec::new();
    if command.is_some() {
        shown.extend(first_field(input, COMMAND_FIELDS));
    }
    if folder.is_some() {
        shown.extend(first_field(input, FOLDER_FIELDS));
    }

    let command = command.or(title).unwrap_or_else(|| text(call));
    if command.is_empty() {
        return to_use(call, folder);
    }

    Approval::to_run(calls::tool(call), command, folder).with_other_fields(input, &shown)
}

fn to_change(call: &Value, edits: Vec<FileEdit>, cwd: Option<&str>) -> Approval {
    let approval = Approval::to_change(calls::tool(call), edits, cwd);

    with_title(approval, call).with_other_fields(&call["rawInput"], EDIT_FIELDS)
}

/// The card of a call that gives neither a command nor a diff.
fn to_use(call: &Value, cwd: Option<&str>) -> Approval {
    let tool = calls::tool(call);
    let input = &call["rawInput"];

    if tool == "edit" {
        let approval = Approval::for_input(tool, input, cwd);

        if approval.call.action != ToolAction::Other {
            return with_title(approval, call);
        }
    }

    let detail = match input {
        Value::Object(fields) if fields.is_empty() => text(call),
        Value::Null => text(call),
        Value::String(text) => text.clone(),
        other => packed::pretty(other),
    };

    let approval = Approval {
        call: ToolCall::new(tool, cwd, ToolAction::Other),
        message: format!("wants to use {}:", call["name"].as_str().unwrap_or(tool)),
        detail,
    };

    with_title(approval, call)
}

/// Asks in the agent's own words, if it has any.
fn with_title(mut approval: Approval, call: &Value) -> Approval {
    let title = call["title"].non_empty_text();

    // OpenCode's title for an edit is only the path.
    if let Some(title) = title.filter(|title| !title.starts_with('/')) {
        approval.message = format!("asks: {title}");
        approval.call.title = Some(title);
    }

    approval
}

/// Adds each part of the call that the card does not hold yet.
fn add_what_is_not_shown(approval: &mut Approval, call: &Value) {
    let shown = format!("{}\n{}", approval.message, approval.detail);
    let is_news = |text: &String| !shown.contains(text.as_str());
    let mut parts = Object::new();

    if let Some(title) = call["title"].non_empty_text().filter(is_news) {
        parts.insert("title".into(), title.into());
    }

    let input = &call["rawInput"];
    if !input.is_object() && !input.is_null() && command(input).is_none_or(|it| is_news(&it)) {
        parts.insert("input".into(), input.clone());
    }

    if let Some(text) = non_empty(text(call)).filter(is_news)
        && !names_only(&text, approval.call.cwd.as_deref())
    {
        parts.insert("text".into(), text.into());
    }

    let locations = packed::items(&call["locations"]);
    let paths = locations.filter_map(|location| location["path"].non_empty_text());
    let paths: Vec<String> = paths.filter(|path| !names_path(&shown, path)).collect();
    if !paths.is_empty() {
        parts.insert("locations".into(), paths.join(", ").into());
    }

    if approval.call.command().is_some() {
        let blocks: Vec<Value> = diff_blocks(call).map(Cow::into_owned).collect();

        if !blocks.is_empty() {
            parts.insert("changes".into(), blocks.into());
        }
    }

    for (name, part) in parts {
        let fields = &mut approval.call.other_fields;

        // The input may have a field of the same name.
        if fields.contains_key(&name) {
            fields.insert(format!("call's {name}"), part);
        } else {
            fields.insert(name, part);
        }
    }
}

/// Whether `text` names `path` itself, and not only something inside it.
fn names_path(text: &str, path: &str) -> bool {
    let is_border = |it: char| it.is_whitespace() || "\"',:".contains(it);

    text.match_indices(path).any(|(start, _)| {
        let before = text[..start].chars().next_back();
        let after = text[start + path.len()..].chars().next();

        before.is_none_or(is_border) && after.is_none_or(is_border)
    })
}

/// Whether `text` is Gemini CLI's mention of `folder`, and no more.
fn names_only(text: &str, folder: Option<&str>) -> bool {
    let Some(folder) = folder else {
        return false;
    };

    GEMINI_FOLDER_MARKS
        .iter()
        .any(|mark| text == format!("{mark}{folder}]"))
}

fn text(call: &Value) -> String {
    content_text(&call["content"])
}

fn diff_blocks(call: &Value) -> impl Iterator<Item = Cow<'_, Value>> {
    packed::items(&call["content"]).filter(|block| block["type"] == "diff")
}

fn edits(call: &Value) -> Vec<FileEdit> {
    diff_blocks(call).map(|block| edit(&block)).collect()
}

fn edit(diff: &Value) -> FileEdit {
    let path = diff["path"].text();

    FileEdit::replaced(path, diff["oldText"].text(), diff["newText"].text())
}

/// Reads a command that is the input itself or a field of it, as a line or as a list of words.
fn command(input: &Value) -> Option<String> {
    let command = match first_field(input, COMMAND_FIELDS) {
        Some(name) => &input[name],
        None => input,
    };

    let line = match command {
        Value::String(line) => line.clone(),
        Value::Array(_) => join(command),
        _ => return None,
    };

    non_empty(line)
}

/// Writes a list of words as a shell would read them.
fn join(words: &Value) -> String {
    let quote = |word: &Value| {
        let word = lenient::prose(word);

        match shlex::try_quote(&word) {
            Ok(quoted) => quoted.into_owned(),
            Err(_) => format!("{word:?}"),
        }
    };
    let words: Vec<String> = packed::items(words).map(|word| quote(&word)).collect();

    words.join(" ")
}

/// The folder in which a command will run, if the agent says. Its shell may have left the session's.
fn folder(call: &Value, cwd: Option<&str>, program: AcpProgram) -> Option<String> {
    let input = &call["rawInput"];

    let folder = match first_field(input, FOLDER_FIELDS) {
        Some(name) => input[name].non_empty_text()?,
        None if program == AcpProgram::Gemini => gemini_folder(&text(call))?,
        None => return None,
    };

    if Path::new(&folder).is_absolute() {
        return Some(folder);
    }

    Some(Path::new(cwd?).join(folder).to_string_lossy().into_owned())
}

fn gemini_folder(text: &str) -> Option<String> {
    let mut marks = GEMINI_FOLDER_MARKS.iter();
    let rest = marks.find_map(|mark| text.strip_prefix(mark))?;

    // The model's description follows, so a second bracket leaves the folder's end in doubt.
    let rest = rest.strip_suffix(" [background]").unwrap_or(rest);
    let (folder, after) = rest.split_once(']')?;
    if after.contains(']') {
        return None;
    }

    non_empty(folder)
}

/// The first of these fields that `input` has.
fn first_field(input: &Value, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| !input[name].is_null())
}
