//! How a card reads, by what its pause is about.

use serde_json::json;

use super::bench::{Bench, pause};
use crate::api::Subject;
use crate::model::{Gate, ToolAction, ToolCall};

/// Shows a pause that has a reason, a message, a detail and an input, as one about this subject.
fn card_about(subject: Subject) -> Bench {
    let mut bench = Bench::after(vec![json!({
        "type": "pause",
        "resume_token": 1,
        "reason": "care",
        "message": "would like to list:",
        "detail": "ls",
        "input": 7,
    })]);

    let mut view = bench.view();
    view.card.as_mut().unwrap().subject = subject;
    bench.show(view);

    bench
}

#[test]
fn a_command_is_a_sentence_whatever_its_words_and_its_detail_stands_for_its_input() {
    let bench = card_about(Subject::ToolCall(ToolCall {
        tool: "Bash".into(),
        cwd: None,
        action: ToolAction::Run {
            command: "ls".into(),
        },
        title: None,
    }));

    bench.assert_shows("a would like to list:");
    bench.assert_lacks("reason:");
    bench.assert_lacks("input:");
}

#[test]
fn any_tool_call_with_no_title_is_a_sentence_whatever_its_words() {
    let edit = ToolAction::Edit {
        paths: vec!["a".into()],
    };

    for action in [edit, ToolAction::Other] {
        let bench = card_about(Subject::ToolCall(ToolCall {
            tool: "tool".into(),
            cwd: None,
            action,
            title: None,
        }));

        bench.assert_shows("a would like to list:");
        bench.assert_lacks("reason:");
        bench.assert_lacks("input:");
    }
}

#[test]
fn another_tool_call_in_the_agents_own_words_is_labelled_with_its_name() {
    let bench = card_about(Subject::ToolCall(ToolCall {
        tool: "fetch".into(),
        cwd: None,
        action: ToolAction::Other,
        title: Some("would like to list:".into()),
    }));

    bench.assert_shows("a: would like to list:");
    bench.assert_shows("reason: care");
    bench.assert_shows("input: 7");
}

#[test]
fn a_gate_is_a_sentence_whatever_its_words() {
    let bench = card_about(Subject::Gate(Gate::Approval));

    bench.assert_shows("a would like to list:");
    bench.assert_lacks("reason:");
    bench.assert_shows("input: 7");
}

#[test]
fn an_agents_own_pause_shows_every_field() {
    let bench = card_about(Subject::Unstated);

    bench.assert_shows("a: would like to list:");
    bench.assert_shows("reason: care");
    bench.assert_shows("input: 7");
}

#[test]
fn an_agents_own_approval_shows_its_input_once_zoomed() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.assert_shows("a wants to run, in ~/app:");
    bench.assert_lacks("input:");

    bench.press("2z");
    bench.assert_shows("input:");
}
