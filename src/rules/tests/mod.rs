mod calls;
mod commands;
mod proposals;
mod real_shell;
mod subjects;

use super::{RuleAnswer, Rulebook, read_command, read_glob, read_tool};
use crate::model::*;

fn terms(decision: Decision, subject: Result<RuleSubject, Problem>) -> RuleTerms {
    RuleTerms::new(decision, subject.unwrap(), Vec::new(), None)
}

fn allow_command(words: &str) -> RuleTerms {
    terms(Decision::Resume, read_command(words))
}

fn allow_edit(glob: &str) -> RuleTerms {
    terms(Decision::Resume, read_glob(glob))
}

fn allow_tool(name: &str) -> RuleTerms {
    terms(Decision::Resume, read_tool(name))
}

fn cancelling(allowing: RuleTerms) -> RuleTerms {
    RuleTerms {
        decision: Decision::Cancel,
        ..allowing
    }
}

/// Returns an open pause of `coder`, a process of ours.
fn pause_for(call: ToolCall) -> PauseRow {
    PauseRow {
        id: PauseId::new(1),
        agent: "coder".into(),
        route: Route::Process(ProcessId::new(1)),
        question: Question {
            tool_call: Some(Box::new(call)),
            ..Question::default()
        },
        uneditable: false,
        opened_at: Time::default(),
        expires_at: None,
        state: PauseState::Open,
        why: None,
        answer: None,
        answered_by: None,
        rule: None,
        closed_at: None,
    }
}

fn call_to_run(command: &str) -> ToolCall {
    let command = command.into();

    ToolCall::new("Bash", None, ToolAction::Run { command })
}

fn to_run(command: &str) -> PauseRow {
    pause_for(call_to_run(command))
}

/// The agent's folder is /app, and nothing is a link.
fn to_edit(paths: &[&str]) -> PauseRow {
    let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
    let resolved = ResolvedEdit {
        folder: "/app".into(),
        files: paths.clone(),
        is_guarded: false,
    };

    pause_for(ToolCall {
        resolved_edit: Some(Box::new(resolved)),
        ..ToolCall::new("Edit", None, ToolAction::Edit { paths })
    })
}

fn to_use(tool: &str) -> PauseRow {
    pause_for(ToolCall::new(tool, None, ToolAction::Other))
}

/// The rules are numbered from 1.
fn numbered(rules: &[RuleTerms]) -> impl Iterator<Item = (RuleId, &RuleTerms)> {
    (1..).map(RuleId::new).zip(rules)
}

fn answer(rules: &[RuleTerms], pause: &PauseRow) -> Option<RuleAnswer> {
    Rulebook::new(numbered(rules), &[]).answer(pause)
}

fn decision(rules: &[RuleTerms], pause: &PauseRow) -> Option<Decision> {
    answer(rules, pause).map(|answer| answer.decision)
}
