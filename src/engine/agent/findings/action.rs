//! An action, with one finding's text filled in.

use serde_json::{Value, json};

use crate::config::{Placeholders, Program, Prompt, Task};
use crate::model::{FindingRow, FindingText, Problem, packed};

/// What a job needs to act on one finding.
pub struct FilledAction {
    pub task: Task,
    /// For a prompt file, which is read only at the launch.
    pub placeholders: Placeholders,
}

/// The action with the finding's text in its arguments, prompt and environment.
pub fn filled_action(action: &Task, finding: &FindingRow) -> Result<FilledAction, Problem> {
    let placeholders = placeholders(finding);
    let mut task = action.clone();

    match &mut task.program {
        Program::Command(command) => *command = placeholders.fill_command(command)?,
        Program::Stock(arguments) => *arguments = placeholders.fill_arguments(arguments)?,
        Program::Http(_) => {}
    }

    for command in [&mut task.before, &mut task.after].into_iter().flatten() {
        *command = placeholders.fill_command(command)?;
    }

    if let Some(Prompt::Text(prompt)) = &mut task.prompt {
        *prompt = placeholders.fill(prompt);
    }

    let text = text_of(finding);
    let target = text.target.clone().unwrap_or_default();
    let env = &mut task.settings.env;
    env.insert("DOGWATCH_TARGET".to_owned(), target);
    env.insert(
        "DOGWATCH_FINDING".to_owned(),
        packed::text(&json_of(finding, text)),
    );

    Ok(FilledAction { task, placeholders })
}

/// The values of `{id}`, `{target}` and `{title}`.
pub fn placeholders(finding: &FindingRow) -> Placeholders {
    let text = text_of(finding);

    Placeholders([
        text.id,
        text.target.unwrap_or_default(),
        text.title.unwrap_or_default(),
    ])
}

/// The finding's text as its action is to get it: with its secrets, where they are known.
fn text_of(finding: &FindingRow) -> FindingText {
    if let Some(unmasked) = &finding.unmasked {
        return FindingText::clone(unmasked);
    }

    FindingText {
        id: finding.id.to_string(),
        target: finding.target.clone(),
        title: finding.title.clone(),
        extra: finding.extra.clone(),
    }
}

fn json_of(finding: &FindingRow, text: FindingText) -> Value {
    let mut json = json!({
        "id": text.id,
        "action": finding.action,
        "target": text.target,
        "title": text.title,
        "priority": finding.priority,
        "attempts": finding.attempts,
        "scanner": finding.scanner,
    });

    for (key, value) in text.extra {
        json[key] = value;
    }

    json
}
