//! Guesses whether a pause asks for something destructive. The guess only makes the console ask twice.

mod arguments;
mod git;
mod programs;
mod sandbox;
mod script;
mod shell;
mod sql;
#[cfg(test)]
mod tests;

use serde_json::Value;

use crate::model::{Question, ToolAction};

/// The endings of files that are written in order to be run.
const SCRIPT_ENDINGS: &[&str] = &[".sh", ".bash", ".zsh", ".sql"];

/// Whether a pause asks to destroy work, or to leave a sandbox.
pub fn is_risky(question: &Question) -> bool {
    let call = question.tool_call.as_deref();

    let leaves_sandbox = question.input.as_ref().is_some_and(sandbox::is_left_by)
        || call.is_some_and(|call| sandbox::is_left_by_fields(&call.other_fields));

    let destroys = match call.map(|call| &call.action) {
        Some(ToolAction::Run { command }) => script::destroys(command),
        Some(ToolAction::Edit { paths }) => writes_destructive_script(paths, question),
        Some(ToolAction::Other) | None => any_text_destroys(question),
    };

    leaves_sandbox || destroys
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
    let other_fields = question.tool_call.iter().flat_map(|it| &it.other_fields);

    texts.any(|text| text_destroys(text))
        || question.input.iter().any(value_destroys)
        || other_fields.map(|(_, value)| value).any(value_destroys)
}

/// Reads a text as a tool's input if it is JSON, and otherwise as a script.
fn text_destroys(text: &str) -> bool {
    match serde_json::from_str::<Value>(text) {
        Ok(input) => value_destroys(&input) || sandbox::is_left_by(&input),
        Err(_) => script::destroys(text),
    }
}

fn value_destroys(value: &Value) -> bool {
    match value {
        Value::String(text) => script::destroys(text),
        Value::Array(items) => is_destructive_argv(items) || items.iter().any(value_destroys),
        Value::Object(fields) => fields.values().any(value_destroys),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Whether a list is a destructive command, a word to each item.
fn is_destructive_argv(items: &[Value]) -> bool {
    let words = items.iter().filter_map(Value::as_str);

    shlex::try_join(words).is_ok_and(|command| script::destroys(&command))
}
