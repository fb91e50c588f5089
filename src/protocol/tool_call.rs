//! How a request to use a tool reads on a pause card.

use serde_json::Value;

use super::Loose;
use crate::model::Question;
use crate::model::words::diff;

pub const ALLOW_ONCE: &str = "allow once";
pub const ALLOW_SESSION: &str = "allow for this session";
pub const DECLINED: &str = "The operator declined this call.";

pub fn approval(token: &Value, message: String, detail: String, for_session: bool) -> Question {
    Question {
        resume_token: token.clone(),
        reason: Some("approval".into()),
        message: Some(message),
        detail: Some(detail).filter(|detail| !detail.is_empty()),
        options: if for_session {
            vec![ALLOW_ONCE.into(), ALLOW_SESSION.into()]
        } else {
            Vec::new()
        },
        ..Question::default()
    }
}

pub fn wants_to_run(cwd: &str) -> String {
    if cwd.is_empty() {
        "wants to run:".into()
    } else {
        format!("wants to run, in {cwd}:")
    }
}

/// The card's sentence and its detail: a command, a diff, or else the input itself.
pub fn describe(tool: &str, input: &Value, cwd: &str) -> (String, String) {
    let field = |value: &Value, names: &[&str]| {
        names
            .iter()
            .find_map(|name| value[name].as_str().map(String::from))
    };
    let is_builtin = !tool.starts_with("mcp");
    if let Some(command) = input["command"].owned().filter(|_| is_builtin) {
        return (wants_to_run(cwd), command);
    }
    let edits = if input["edits"].is_array() {
        input["edits"].items()
    } else {
        std::slice::from_ref(input)
    };
    let change = |edit: &Value| {
        let new = field(edit, &["new_string", "newText", "content"])?;
        Some((
            field(edit, &["old_string", "oldText"]).unwrap_or_default(),
            new,
        ))
    };
    let changes: Option<Vec<_>> = edits.iter().map(change).collect();
    match (
        field(input, &["file_path", "path"]).filter(|_| is_builtin),
        changes,
    ) {
        (Some(path), Some(changes)) => {
            let everywhere = if input["replace_all"] == true {
                ", wherever this occurs"
            } else {
                ""
            };
            let diffs = changes.iter().map(|(old, new)| diff(&path, old, new));
            (
                format!("wants to change {path}{everywhere}:"),
                diffs.collect(),
            )
        }
        _ => (
            format!("wants to use {tool}:"),
            serde_json::to_string_pretty(input).unwrap_or_default(),
        ),
    }
}
