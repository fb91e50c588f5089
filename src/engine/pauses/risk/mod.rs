//! Guesses whether a pause asks for something destructive. The console then asks twice, and no rule resumes it.

mod arguments;
#[cfg(test)]
mod fuzz;
mod git;
mod programs;
mod sandbox;
mod script;
mod shell;
mod sql;
#[cfg(test)]
mod tests;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::{Object, Question, ToolAction, packed};

/// The endings of files that are written in order to be run.
const SCRIPT_ENDINGS: &[&str] = &[".sh", ".bash", ".zsh", ".sql"];
/// The fields in which an agent explains its command. They are not run.
const EXPLAINING_FIELDS: &[&str] = &["description", "explanation", "justification", "reason"];
/// The words by which a tool's name says that it destroys something.
const DELETING_VERBS: &[&str] = &["delete", "destroy", "drop", "purge"];

/// Whether a pause asks to destroy work, or to leave a sandbox.
pub fn is_risky(question: &Question) -> bool {
    let call = question.tool_call.as_deref();

    let leaves_sandbox = question.input.as_ref().is_some_and(sandbox::is_left_by)
        || call.is_some_and(|call| sandbox::is_left_by_fields(&call.other_fields));

    let destroys = match call.map(|call| &call.action) {
        Some(ToolAction::Run { command }) => command_destroys(command, question),
        Some(ToolAction::Edit { paths }) => writes_destructive_script(paths, question),
        Some(ToolAction::Other) | None => {
            call.is_some_and(|call| is_named_for_deleting(&call.tool))
                || any_text_destroys(question)
        }
    };

    leaves_sandbox || destroys
}

/// Whether a part of a tool's name begins with such a verb, as in `delete_file` or `deleteRepo`.
fn is_named_for_deleting(tool: &str) -> bool {
    let is_deleting = |part: &str| {
        let mut rests = DELETING_VERBS
            .iter()
            .filter_map(|verb| part.strip_prefix(verb));

        rests.any(|rest| !rest.starts_with(char::is_lowercase))
    };

    tool.split(['_', '-', '.', '/']).any(is_deleting)
}

/// Whether a command destroys work, alone or with what its other fields hand to it.
fn command_destroys(command: &str, question: &Question) -> bool {
    let calls = question.tool_call.iter();
    let mut fields = calls.flat_map(|call| packed::fields(&call.other_fields));

    let field_destroys = |name: &str, value: &Value| match value {
        _ if EXPLAINING_FIELDS.contains(&name) => false,
        Value::Array(_) => {
            script::destroys(&format!("{command} {}", joined(value))) || value_destroys(value)
        }
        other => value_destroys(other),
    };

    script::destroys(command) || fields.any(|(name, value)| field_destroys(&name, &value))
}

/// Whether an edit adds a destructive line to a script. What else a file says is not run.
fn writes_destructive_script(paths: &[String], question: &Question) -> bool {
    let is_script = |path: &String| SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending));
    if !paths.iter().any(is_script) {
        return false;
    }

    let diff = question.detail.as_deref().unwrap_or_default();
    let added: Vec<&str> = diff.lines().filter_map(|it| it.strip_prefix('+')).collect();

    script::destroys(&added.join("\n"))
}

/// Whether any text that the pause shows reads like a destructive command.
fn any_text_destroys(question: &Question) -> bool {
    let mut texts = question.message.iter().chain(&question.detail);
    let mut calls = question.tool_call.iter();

    texts.any(|text| text_destroys(text))
        || question.input.iter().any(value_destroys)
        || any_field_destroys(&question.other_fields)
        || calls.any(|call| any_field_destroys(&call.other_fields))
}

/// Reads a text as a script, after any tool's input that it begins with.
fn text_destroys(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let first = values.next().map(|first| packed::parse(first?.get()));

    match first {
        Some(Ok(input)) if input.is_object() || input.is_array() => {
            let rest = &text[values.byte_offset()..];

            value_destroys(&input) || sandbox::is_left_by(&input) || script::destroys(rest)
        }
        Some(_) | None => script::destroys(text),
    }
}

fn value_destroys(value: &Value) -> bool {
    match value {
        Value::String(text) => script::destroys(text),
        Value::Array(_) => {
            script::destroys(&joined(value)) || packed::items(value).any(|it| value_destroys(&it))
        }
        Value::Object(fields) => any_field_destroys(fields),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn any_field_destroys(fields: &Object) -> bool {
    packed::fields(fields).any(|(_, value)| value_destroys(&value))
}

/// A list as a command, with a word for each item.
fn joined(list: &Value) -> String {
    let words: Vec<_> = packed::items(list).filter(|it| it.is_string()).collect();

    shlex::try_join(words.iter().filter_map(|word| word.as_str())).unwrap_or_default()
}
