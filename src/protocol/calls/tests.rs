use serde_json::{Value, json};

use super::*;
use crate::model::Step;

fn gist(tool: &str, input: Value) -> CallGist {
    CallGist::of(&Step {
        tool: tool.into(),
        input,
        ..Step::default()
    })
}

fn output_of_failed_command(output: &str) -> CallOutput {
    CallOutput::of(&Step {
        tool: "bash".into(),
        output: output.into(),
        ok: Some(false),
        ..Step::default()
    })
}

#[test]
fn only_a_shell_with_one_script_is_a_wrapper() {
    assert_eq!(
        without_wrapper(r#"/bin/bash -lc "echo 'a' \"b\"""#),
        r#"echo 'a' "b""#
    );

    for command in [
        "bash build.sh",
        "sh -c 'a' && rm b",
        "sh -c 'open",
        "python -c 'a'",
    ] {
        assert_eq!(without_wrapper(command), command);
    }
}

#[test]
fn a_command_is_known_by_its_first_words_that_do_the_work() {
    for (command, short) in [
        ("cargo test login -- --nocapture", "cargo test"),
        (
            "cd /srv && RUST_LOG=debug ./bin/check --all | tail",
            "check",
        ),
        ("echo \"a b\"", "echo"),
        ("cd /srv", "cd /srv"),
    ] {
        assert_eq!(short_command(command), short);
    }
}

#[test]
fn a_search_is_known_by_its_pattern_and_not_its_path() {
    let search = gist("Grep", json!({"path": "src", "pattern": "fn main"}));

    assert_eq!(search.kind, CallKind::Search);
    assert_eq!(search.subject, CallSubject::Words("fn main".into()));
    assert_eq!(Value::from(search.other_fields), json!({"path": "src"}));
}

#[test]
fn arguments_in_a_string_of_json_are_read() {
    let call = gist("deploy", r#"{"name": "shop"}"#.into());

    assert_eq!(call.subject, CallSubject::Words("shop".into()));
}

#[test]
fn a_command_may_be_a_list_of_words() {
    let call = gist("execute", json!({"command": ["bash", "-lc", "ls -l"]}));

    assert_eq!(call.subject, CallSubject::Command("ls -l".into()));
}

#[test]
fn codexs_new_file_is_a_write_and_a_change_with_no_diff_has_none() {
    let added = gist(
        "edit",
        json!([{"path": "a", "kind": {"type": "add"}, "diff": "hi\n"}]),
    );
    assert_eq!(added.kind, CallKind::Write);
    assert_eq!(
        added.diff().unwrap(),
        "--- a\n+++ a\n@@ line numbers unknown @@\n+hi\n"
    );

    let named = gist("edit", json!([{"path": "a", "kind": "update"}]));
    assert_eq!(named.subject, CallSubject::Paths(vec!["a".into()]));
    assert_eq!(named.diff(), None);
}

#[test]
fn an_exit_code_is_taken_out_of_the_words_of_claude_and_pi() {
    let expected = CallOutput {
        text: "1 failed".into(),
        exit_code: Some(101),
    };

    for output in [
        "Exit code 101\n1 failed",
        "1 failed\n\nCommand exited with code 101",
    ] {
        assert_eq!(output_of_failed_command(output), expected);
    }
}
