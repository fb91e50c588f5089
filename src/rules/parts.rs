//! Splits the call that a pause asks leave for into the parts that rules are about.

use std::path::{Path, PathBuf};

use super::obstacle::RuleObstacle;
use super::script::{self, Words};
use super::{fields, subject};
use crate::model::{MASK, PauseRow, ResolvedEdit, Route, ToolAction, ToolCall, packed};
use crate::protocol::{CallKind, QUESTION, UNNAMED_TOOL};

/// A tool that we do not know gives its `command` to a shell if its name has one of these words.
const SHELL_WORDS: &[&str] = &["bash", "sh", "shell", "terminal", "command", "cmd", "exec"];

/// One thing that a call does.
#[derive(Clone, Debug, PartialEq)]
pub enum CallPart {
    Command(Words),
    /// A file, from the agent's folder.
    File(String),
    Tool(String),
}

/// Returns all that a pause's call would do, each part of which a rule must allow. It is never empty.
///
/// `guarded` has files that no rule lets an agent edit, beside those that the call's source knew of.
pub fn to_allow(pause: &PauseRow, guarded: &[PathBuf]) -> Result<Vec<CallPart>, RuleObstacle> {
    let call = plain_call(pause)?;

    match &call.action {
        ToolAction::Run { command } => commands_to_allow(command, &call.tool),
        ToolAction::Edit { .. } => files_to_allow(call, guarded),
        ToolAction::Other if subject::is_resumable_tool(&call.tool) => {
            Ok(vec![CallPart::Tool(call.tool.clone())])
        }
        ToolAction::Other => Err(RuleObstacle::UnclearTool(call.tool.clone())),
    }
}

/// Returns whatever a call can be seen to do, any part of which a rule may cancel.
pub fn to_cancel(call: &ToolCall) -> Vec<CallPart> {
    let mut parts = vec![CallPart::Tool(call.tool.clone())];

    match (&call.action, &call.resolved_edit) {
        (ToolAction::Run { command }, _) => {
            for words in script::mentioned_commands(command) {
                parts.extend(script::without_program_path(&words).map(CallPart::Command));
                parts.push(CallPart::Command(words));
            }
        }
        (ToolAction::Edit { paths }, Some(edit)) => {
            let written = paths.iter().map(|it| Path::new(&edit.folder).join(it));
            let real = edit.files.iter().map(PathBuf::from);

            let inside = written.chain(real).filter_map(|it| from_folder(&it, edit));
            parts.extend(inside.map(CallPart::File));
        }
        (ToolAction::Edit { .. }, None) | (ToolAction::Other, _) => {}
    }

    parts
}

/// Returns a pause's call, if the pause asks only for a yes or a no to it.
fn plain_call(pause: &PauseRow) -> Result<&ToolCall, RuleObstacle> {
    let question = &pause.question;

    if let Route::Gate(_) = pause.route {
        return Err(RuleObstacle::OwnGate);
    }
    if pause.route == Route::Nowhere {
        return Err(RuleObstacle::NoWayBack);
    }
    if question.needs_answer || question.reason.as_deref() == Some(QUESTION) {
        return Err(RuleObstacle::Question);
    }

    let call = question.tool_call.as_deref().ok_or(RuleObstacle::NoCall)?;
    if call.is_plan() {
        return Err(RuleObstacle::Plan);
    }
    if question.risky {
        return Err(RuleObstacle::Risky);
    }

    let beside_call = packed::fields(&question.other_fields).next();
    let unknown = beside_call.map(|(name, _)| name.into_owned());

    match unknown.or_else(|| fields::first_unknown(call)) {
        Some(name) => Err(RuleObstacle::UnknownField(name)),
        None => Ok(call),
    }
}

fn commands_to_allow(command: &str, tool: &str) -> Result<Vec<CallPart>, RuleObstacle> {
    if !is_shell(tool) {
        return Err(RuleObstacle::UnclearTool(tool.to_owned()));
    }

    // The shell is given what the mask hides, which may be a substitution.
    if command.contains(MASK) {
        return Err(RuleObstacle::Masked);
    }

    let commands = script::plain_commands(command)?;

    Ok(commands.into_iter().map(CallPart::Command).collect())
}

fn is_shell(tool: &str) -> bool {
    let kind = CallKind::of_tool(tool);
    if kind != CallKind::Other {
        return kind == CallKind::Run;
    }

    let name = tool.to_lowercase();
    let mut words = name.split(['_', '-', '.']);

    tool == UNNAMED_TOOL || words.any(|word| SHELL_WORDS.contains(&word))
}

fn files_to_allow(call: &ToolCall, guarded: &[PathBuf]) -> Result<Vec<CallPart>, RuleObstacle> {
    let edit = call.resolved_edit.as_deref();
    let edit = edit
        .filter(|edit| !edit.files.is_empty())
        .ok_or(RuleObstacle::UnresolvedFile)?;

    if edit.is_guarded {
        return Err(RuleObstacle::GuardedFile);
    }

    let mut parts = Vec::new();
    for file in &edit.files {
        if file.contains(MASK) {
            return Err(RuleObstacle::Masked);
        }

        let file = Path::new(file);
        if guarded.iter().any(|guarded| file.starts_with(guarded)) {
            return Err(RuleObstacle::GuardedFile);
        }

        let inside = from_folder(file, edit).ok_or(RuleObstacle::OutsideFolder)?;
        parts.push(CallPart::File(inside));
    }

    Ok(parts)
}

/// Returns a file's path from the agent's folder, if it is inside that.
fn from_folder(file: &Path, edit: &ResolvedEdit) -> Option<String> {
    let inside = file.strip_prefix(&edit.folder).ok()?;

    inside.to_str().map(String::from)
}
