//! Edits, tools, agents, and the pauses that no rule resumes.

use serde_json::{Value, json};

use super::*;

const RESUME: Option<Decision> = Some(Decision::Resume);
const CANCEL: Option<Decision> = Some(Decision::Cancel);

fn changed(mut pause: PauseRow, change: impl FnOnce(&mut PauseRow)) -> PauseRow {
    change(&mut pause);

    pause
}

fn call_of(pause: &mut PauseRow) -> &mut ToolCall {
    pause.question.tool_call.as_mut().unwrap()
}

fn with_field(pause: PauseRow, name: &str, value: Value) -> PauseRow {
    changed(pause, |it| {
        _ = call_of(it).other_fields.insert(name.into(), value)
    })
}

#[test]
fn a_glob_is_read_from_the_agents_folder() {
    for (glob, path, wanted) in [
        ("src/**", "/app/src/a/b.rs", RESUME),
        ("src", "/app/src/a/b.rs", RESUME),
        ("./src/", "/app/src/b.rs", RESUME),
        ("*.md", "/app/a.md", RESUME),
        ("**/*.md", "/app/docs/a.md", RESUME),
        ("*.md", "/app/docs/a.md", None),
        ("src/**", "/app/vendor/src/b.rs", None),
        ("src", "/app/src2/b.rs", None),
        ("**", "/app2/b.rs", None),
    ] {
        assert_eq!(
            decision(&[allow_edit(glob)], &to_edit(&[path])),
            wanted,
            "{glob} {path}"
        );
    }
}

#[test]
fn every_file_of_an_edit_must_be_allowed_and_any_may_be_cancelled() {
    let rules = [
        allow_edit("src"),
        allow_edit("docs"),
        cancelling(allow_edit("src/keys")),
    ];
    let of = |paths| decision(&rules, &to_edit(paths));

    assert_eq!(of(&["/app/src/a", "/app/docs/b"]), RESUME);
    assert_eq!(of(&["/app/src/a", "/app/b"]), None);
    assert_eq!(of(&["/app/b", "/app/src/keys/a"]), CANCEL);
    assert_eq!(of(&[]), None);
}

#[test]
fn a_guarded_or_unresolved_file_is_never_resumed() {
    let rules = [allow_edit("**"), allow_tool("Edit")];
    let edit = || to_edit(&["/app/test.sh"]);

    let unresolved = changed(edit(), |it| call_of(it).resolved_edit = None);
    assert_eq!(decision(&rules, &unresolved), None);

    let guarded = changed(edit(), |it| {
        call_of(it).resolved_edit.as_mut().unwrap().is_guarded = true
    });
    assert_eq!(decision(&rules, &guarded), None);

    let pinned = ["/app/test.sh".into()];
    assert_eq!(
        Rulebook::new(numbered(&rules), &pinned).answer(&edit()),
        None
    );
}

#[test]
fn a_tool_rule_resumes_no_command_edit_or_plan_and_cancels_any() {
    assert_eq!(
        decision(&[allow_tool("webfetch")], &to_use("WebFetch")),
        RESUME
    );
    assert_eq!(
        decision(&[allow_tool("mcp__a__b")], &to_use("mcp__a__bc")),
        None
    );

    for pause in [
        to_run("ls"),
        to_edit(&["/app/a"]),
        to_use("Write"),
        to_use("execute"),
        to_use("other"),
        to_use("network"),
        to_use("ExitPlanMode"),
        to_use("AskUserQuestion"),
    ] {
        let rule = allow_tool(&pause.question.tool_call.as_ref().unwrap().tool);

        assert_eq!(
            decision(std::slice::from_ref(&rule), &pause),
            None,
            "{rule:?}"
        );
        assert_eq!(decision(&[cancelling(rule)], &pause), CANCEL, "{pause:?}");
    }
}

#[test]
fn no_rule_resumes_what_needs_a_person() {
    let rules = [RuleTerms {
        agents: vec!["coder".into()],
        ..allow_command("ls")
    }];
    assert_eq!(decision(&rules, &to_run("ls")), RESUME);

    let changes: [fn(&mut PauseRow); 7] = [
        |it| it.question.risky = true,
        |it| it.question.needs_answer = true,
        |it| it.question.reason = Some("question".into()),
        |it| it.question.tool_call = None,
        |it| _ = it.question.other_fields.insert("as".into(), "root".into()),
        |it| it.route = Route::Gate(Gate::Approval),
        |it| it.route = Route::Nowhere,
    ];

    for change in changes {
        let pause = changed(to_run("ls"), change);

        assert_eq!(decision(&rules, &pause), None, "{pause:?}");
    }
}

#[test]
fn a_field_must_be_one_that_changes_nothing() {
    let rules = [allow_command("ls"), allow_edit("**")];
    let edit = || to_edit(&["/app/a"]);

    for (pause, name, value, wanted) in [
        (to_run("ls"), "description", json!("List"), RESUME),
        (
            to_run("ls"),
            "description (from Claude Code)",
            json!("List"),
            RESUME,
        ),
        (to_run("ls"), "timeout", json!(5), RESUME),
        (to_run("ls"), "run_in_background", json!(false), RESUME),
        (to_run("ls"), "text", json!("[in a] (List)"), RESUME),
        (edit(), "edits[0].replace_all", json!(true), RESUME),
        (to_run("ls"), "run_in_background", json!(true), None),
        (to_run("ls"), "run_in_background", json!("false"), None),
        (to_run("ls"), "text", json!("[in a] [background]"), None),
        (to_run("ls"), "env", json!({"PATH": "."}), None),
        (to_run("ls"), "args", json!(["-l"]), None),
        (edit(), "mode", json!("755"), None),
        (edit(), "locations", json!("/etc/passwd"), None),
    ] {
        assert_eq!(
            decision(&rules, &with_field(pause, name, value)),
            wanted,
            "{name}"
        );
    }
}

#[test]
fn a_session_that_we_did_not_start_must_be_named() {
    let unnamed = [allow_command("ls")];
    let named = |name: &str| {
        [RuleTerms {
            agents: vec![name.into()],
            ..allow_command("ls")
        }]
    };

    for route in [
        Route::Asker("hook".into()),
        Route::Daemon,
        Route::Subscription("coder".into()),
    ] {
        let pause = changed(to_run("ls"), |it| it.route = route);

        assert_eq!(decision(&unnamed, &pause), None);
        assert_eq!(decision(&named("other"), &pause), None);
        assert_eq!(decision(&named("coder"), &pause), RESUME);
    }
}
