use serde_json::{Value, json};

use super::PermissionPrompt;
use crate::model::{Answer, Decision, MASK, Question};

const ALLOW_SESSION: &str = "allow for this session";

fn prompt(request: &Value) -> PermissionPrompt {
    PermissionPrompt::from_request("r".into(), request, "/app")
}

fn pause(request: &Value) -> Question {
    prompt(request).questions("/app").remove(0)
}

fn request(tool: &str, input: Value, suggestions: Value) -> Value {
    json!({"tool_name": tool, "input": input, "permission_suggestions": suggestions})
}

fn write(path: &str, suggestions: Value) -> Value {
    let input = json!({"file_path": path, "content": "x"});

    request("Write", input, suggestions)
}

fn bash(suggestions: Value) -> Value {
    request("Bash", json!({"command": "npm test"}), suggestions)
}

fn mode(mode: &str) -> Value {
    json!({"type": "setMode", "mode": mode, "destination": "session"})
}

fn folder(path: &str) -> Value {
    json!({"type": "addDirectories", "directories": [path], "destination": "localSettings"})
}

fn rule(tool: &str, pattern: &str, destination: &str) -> Value {
    let rules = json!([{"toolName": tool, "ruleContent": pattern}]);

    json!({"type": "addRules", "rules": rules, "behavior": "allow", "destination": destination})
}

fn choosing(options: &[&str]) -> Answer {
    let mut answer = Answer::plain(Decision::Resume);
    answer.choose(options.iter().map(ToString::to_string).collect());
    answer
}

fn updates(request: &Value, options: &[&str]) -> Value {
    let reply = prompt(request).answer(&"r".into(), &choosing(options));

    reply.unwrap()["updatedPermissions"].clone()
}

#[test]
fn an_edit_grants_edits_in_the_project_and_no_mode() {
    let request = write("/app/src/a.rs", json!([mode("acceptEdits")]));
    let label = "allow edits in /app for this session";

    assert_eq!(pause(&request).options, ["allow once", label]);
    assert_eq!(pause(&request).option_aliases[ALLOW_SESSION], label);
    assert_eq!(
        updates(&request, &[label]),
        json!([rule("Edit", "//app/**", "session")])
    );
    assert_eq!(updates(&request, &["allow once"]), Value::Null);
    assert_eq!(updates(&request, &[]), Value::Null);
}

#[test]
fn a_file_elsewhere_grants_only_its_own_folder_to_its_own_kind_of_tool() {
    let read = json!({"file_path": "/srv/a"});
    let cases = [
        (
            write("/o [1]*/a", json!([mode("acceptEdits"), folder("/o [1]*")])),
            rule("Edit", r"//o \[1\]\*/**", "session"),
        ),
        (
            write("/apple/a", json!([mode("acceptEdits")])),
            rule("Edit", "//apple/**", "session"),
        ),
        (
            request("Read", read, json!([folder("/srv/")])),
            rule("Read", "//srv/**", "session"),
        ),
    ];

    for (request, granted) in cases {
        assert_eq!(updates(&request, &[ALLOW_SESSION]), json!([granted]));
    }
}

#[test]
fn suggested_rules_are_all_named_and_kept_out_of_the_settings() {
    let request = bash(json!([
        rule("Bash", "npm test *", "userSettings"),
        rule("Read", "//srv/**", "projectSettings"),
        {"type": "addRules", "rules": [{"toolName": "WebSearch"}], "behavior": "allow"},
        folder("/srv"),
        mode("acceptEdits"),
    ]));

    let granted = updates(&request, &[ALLOW_SESSION]);

    assert_eq!(
        pause(&request).options[1],
        "allow `npm test *` and reads of /srv/** and every WebSearch call for this session"
    );
    assert_eq!(granted.as_array().unwrap().len(), 1);
    assert_eq!(granted[0]["destination"], "session");
    assert_eq!(granted[0]["rules"].as_array().unwrap().len(), 3);
}

#[test]
fn what_cannot_be_granted_narrowly_or_stated_whole_is_not_offered() {
    let with = |name: &str, value: Value| {
        let mut suggestion = rule("Bash", "npm test *", "session");
        suggestion[name] = value;
        bash(json!([suggestion]))
    };
    let flagged = |flag: &str| {
        let mut request = write("/app/a", json!([mode("acceptEdits")]));
        request[flag] = true.into();
        request
    };

    for request in [
        bash(json!([folder("/app"), mode("acceptEdits")])),
        bash(json!([rule("Bash", &"x".repeat(600), "session")])),
        bash(json!([rule("Bash", "a\nb", "session")])),
        with("behavior", "deny".into()),
        with("type", "replaceRules".into()),
        with("type", "removeRules".into()),
        with("rules", json!([{"toolName": "Bash", "ruleContent": 1}])),
        write("/app/a", json!([mode("bypassPermissions")])),
        write("/srv/../a", json!([mode("acceptEdits")])),
        request("mcp__db__drop", json!({}), json!([mode("acceptEdits")])),
        flagged("suppress_always_allow_rule"),
        flagged("auto_mode_unchecked"),
    ] {
        assert_eq!(pause(&request).options, [""; 0], "{request}");
    }
}

#[test]
fn the_card_says_why_claude_asks() {
    let mut request = bash(json!([]));
    request["input"]["description"] = "Test".into();
    request["description"] = "Runs scripts".into();
    request["decision_reason"] = "\u{1b}[1mOutside\u{1b}[0m the project".into();
    request["blocked_path"] = "/srv".into();

    let fields = pause(&request).tool_call.unwrap().other_fields;

    assert_eq!(
        Value::Object(fields),
        json!({
            "description": "Test",
            "description (from Claude Code)": "Runs scripts",
            "decision_reason": "Outside the project",
            "blocked_path": "/srv",
        })
    );
}

#[test]
fn a_description_that_repeats_the_input_is_left_out() {
    let mut request = write("/app/src/a.rs", json!([]));
    request["description"] = "src/a.rs".into();

    assert!(pause(&request).tool_call.unwrap().other_fields.is_empty());
}

#[test]
fn a_prompt_that_defaults_to_no_is_risky() {
    let mut request = bash(json!([]));
    assert!(!pause(&request).risky);

    request["default_to_no"] = true.into();
    assert!(pause(&request).risky);
}

#[test]
fn a_plan_is_text_and_starts_asking_unless_told_otherwise() {
    let input = json!({"plan": "# Plan\n1. \"Test\""});
    let mut request = request("ExitPlanMode", input, json!([mode("acceptEdits")]));
    request["requires_user_interaction"] = true.into();

    let pause = pause(&request);

    assert_eq!(pause.detail.unwrap(), "# Plan\n1. \"Test\"");
    assert!(!pause.risky);
    assert_eq!(updates(&request, &[]), json!([mode("default")]));
    assert_eq!(
        updates(&request, &[&pause.options[1]]),
        json!([mode("default"), rule("Edit", "//app/**", "session")])
    );
    assert_eq!(updates(&request, &[&pause.options[2]]), Value::Null);
}

#[test]
fn questions_are_answered_together_with_their_notes() {
    let options = json!([{"label": "A"}, {"label": "B"}]);
    let input = json!({
        "questions": [
            {"question": "Which?", "options": options, "multiSelect": true},
            {"question": "Why?", "options": options},
        ],
        "answers": {"Which?": "what the model would like"},
    });
    let mut prompt = prompt(&request("AskUserQuestion", input, Value::Null));
    let pauses = prompt.questions("");
    let noting = |options: &[&str], note: &str| Answer {
        note: Some(note.into()),
        ..choosing(options)
    };

    let early = prompt.answer(&pauses[1].resume_token, &noting(&[], "Speed"));
    let reply = prompt.answer(&pauses[0].resume_token, &noting(&["A", "B"], "A first"));

    assert!(pauses[0].multiple);
    assert!(!pauses[1].multiple);
    assert_eq!(early, None);

    let input = &reply.unwrap()["updatedInput"];
    assert_eq!(input["answers"], json!({"Which?": "A, B", "Why?": "Speed"}));
    assert_eq!(
        input["annotations"],
        json!({"Which?": {"notes": "A first"}})
    );
}

#[test]
fn a_recalled_prompt_sends_no_mask_and_takes_no_grant() {
    let suggestions = json!([rule("Bash", "curl *", "session")]);
    let command = format!("curl -u {MASK}");
    let stored = pause(&request("Bash", json!({"command": command}), suggestions));
    let mut prompt = PermissionPrompt::recall(&stored).unwrap();

    let once = prompt.answer(&"r".into(), &choosing(&["allow once"]));
    let granting = prompt.answer(&"r".into(), &choosing(&[&stored.options[1]]));

    assert_eq!(once, Some(json!({"behavior": "allow"})));
    assert_eq!(granting, None);
}
