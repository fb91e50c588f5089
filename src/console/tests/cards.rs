//! How a card reads, by what its pause is about.

use crossterm::event::KeyCode;
use serde_json::json;

use super::bench::{Bench, answer, pause};
use crate::api::Subject;
use crate::model::{Answer, Decision, Gate, ToolAction, ToolCall};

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
    let bench = card_about(Subject::ToolCall(ToolCall::new(
        "Bash",
        None,
        ToolAction::Run {
            command: "ls".into(),
        },
    )));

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
        let bench = card_about(Subject::ToolCall(ToolCall::new("tool", None, action)));

        bench.assert_shows("a would like to list:");
        bench.assert_lacks("reason:");
        bench.assert_lacks("input:");
    }
}

#[test]
fn another_tool_call_in_the_agents_own_words_is_labelled_with_its_name() {
    let bench = card_about(Subject::ToolCall(ToolCall {
        title: Some("would like to list:".into()),
        ..ToolCall::new("fetch", None, ToolAction::Other)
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
fn an_input_that_only_repeats_the_detail_is_never_shown() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.assert_shows("a wants to run, in ~/app:");
    bench.assert_lacks("input:");

    bench.press("2z");
    bench.assert_lacks("input:");
}

#[test]
fn an_agents_own_approval_shows_an_input_that_says_more_than_its_detail() {
    let mut asked = pause(1, "ls");
    asked["input"]["user"] = "root".into();

    Bench::after(vec![asked]).assert_shows(r#"input: {"command":"ls","user":"root"}"#);
}

#[test]
fn the_other_fields_of_a_call_are_on_its_card() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    let mut view = bench.view();
    let fields = &mut view.card.as_mut().unwrap().pause.other_fields;
    fields.insert("timeout".into(), 600.into());
    bench.show(view);

    bench.assert_shows("timeout: 600");
}

/// Shows an edit of the file `a.rs` that has these hunks.
fn show_edit(bench: &mut Bench, hunks: &str) {
    let paths = vec!["a.rs".into()];

    let mut view = bench.view();
    let card = view.card.as_mut().unwrap();
    card.subject = Subject::ToolCall(ToolCall::new("Edit", None, ToolAction::Edit { paths }));
    card.pause.detail = Some(format!("--- a.rs\n+++ a.rs\n{hunks}"));

    bench.show(view);
}

#[test]
fn an_edit_has_its_line_numbers_and_as_much_context_as_there_is_room_for() {
    let hunks = "@@ -98,4 +98,4 @@\n far\n near\n--- old\n+new\n after\n";
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    bench.resize(80, 18);

    show_edit(&mut bench, hunks);
    bench.assert_shows(" 99   near");
    bench.assert_shows("100 - -- old");
    bench.assert_shows("100 + new");
    bench.assert_shows("101   after");
    bench.assert_lacks("98   far");
    bench.assert_lacks("+++");

    bench.resize(120, 36);
    show_edit(&mut bench, hunks);
    bench.assert_shows(" 98   far");
}

#[test]
fn an_edit_whose_place_is_not_known_has_no_line_numbers() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    show_edit(&mut bench, "@@ line numbers unknown @@\n-old\n+new\n");

    bench.assert_shows("line numbers unknown");
    bench.assert_shows("   + new");
}

#[test]
fn several_options_are_ticked_one_by_one() {
    let mut bench = Bench::after(vec![json!({
        "type": "pause",
        "resume_token": 1,
        "options": ["lint", "test", "docs"],
        "multiple": true,
    })]);

    bench.press("o");
    bench.key(KeyCode::Right);
    bench.press("oo");
    bench.key(KeyCode::Right);
    bench.press("o");
    bench.assert_shows("[x] lint   [ ] test  ▸[x] docs");

    bench.press("r");
    let mut both = Answer::plain(Decision::Resume);
    both.choose(vec!["lint".into(), "docs".into()]);
    assert_eq!(bench.operations, [answer("1", both)]);
}

#[test]
fn a_card_that_is_cut_still_shows_its_risk_and_the_chosen_option() {
    let mut asked = pause(1, &"git restore .\n".repeat(100));
    asked["options"] = json!(["once", "always"]);
    let mut bench = Bench::after(vec![asked]);

    bench.press("oo");
    bench.assert_shows("▲ risky");
    bench.assert_shows("chosen: always");

    bench.press("r");
    bench.assert_shows("▲ risky");
    bench.assert_shows("chosen: always");
}

#[test]
fn a_change_that_looks_like_a_header_is_still_shown() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);

    show_edit(&mut bench, "@@ line numbers unknown @@\n--- a\n+++ a\n");

    bench.assert_shows("--- a ");
    bench.assert_shows("+++ a ");
}

#[test]
fn a_title_that_only_sums_up_an_edit_is_left_out() {
    let mut bench = Bench::after(vec![pause(1, "ls")]);
    let title = "a.rs: old => new";

    let mut view = bench.view();
    let card = view.card.as_mut().unwrap();
    card.subject = Subject::ToolCall(ToolCall {
        title: Some(title.into()),
        ..ToolCall::new(
            "edit",
            None,
            ToolAction::Edit {
                paths: vec!["a.rs".into()],
            },
        )
    });
    card.pause.message = Some(format!("asks: {title}\nIt loses 9 lines."));
    card.pause.detail = Some("--- a.rs\n+++ a.rs\n@@ -1 +1 @@\n-old\n+new\n".into());
    bench.show(view);

    bench.assert_shows("a wants to change a.rs:");
    bench.assert_shows("It loses 9 lines.");
    assert_eq!(bench.screen().matches("a.rs").count(), 1);
}
