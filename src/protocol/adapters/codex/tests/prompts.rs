//! Each request: what its card shows, and what each answer sends.

use super::*;
use crate::model::ToolAction;

const COMMAND: &str = "item/commandExecution/requestApproval";
const ELICITATION: &str = "mcpServer/elicitation/request";

fn asking(method: &str, params: &Value) -> FakeCodex {
    let mut codex = FakeCodex::at_work();
    codex.ask(MAIN, method, params.clone());

    codex
}

fn card(method: &str, params: &Value) -> Question {
    asking(method, params).pauses()[0].clone()
}

fn result_of(method: &str, params: &Value, answer: &Answer) -> Value {
    let mut codex = asking(method, params);
    codex.answer(0, answer);

    assert_eq!(codex.conversation.out.settled, [0]);

    codex.last_sent()["result"].clone()
}

fn two_questions() -> FakeCodex {
    let questions = json!([
        {"id": "colour", "question": "Which colour?", "options": [{"label": "Red"}]},
        {"id": "name", "question": "What name?", "options": null},
    ]);

    asking(
        "item/tool/requestUserInput",
        &json!({"questions": questions}),
    )
}

#[test]
fn each_answer_is_spelt_as_its_request_wants() {
    let network = json!({"network": {"enabled": true}});
    let mcp_call =
        json!({"codex_approval_kind": "mcp_tool_call", "persist": ["session", "always"]});
    let denied = json!({"denied": {"rejection": "The operator declined this call."}});
    let legacy = json!([
        {"decision": "approved"}, {"decision": "approved_for_session"}, {"decision": denied},
    ]);

    // The results of a plain resume, of the released session label, and of a cancel.
    let cases = [
        (
            COMMAND,
            json!({"command": "ls"}),
            json!([{"decision": "accept"}, {"decision": "acceptForSession"}, {"decision": "decline"}]),
        ),
        (
            COMMAND,
            json!({"command": "y", "kind": "writeStdin"}),
            json!([{"decision": "accept"}, {"decision": "accept"}, {"decision": "decline"}]),
        ),
        (
            "execCommandApproval",
            json!({"command": ["ls"]}),
            legacy.clone(),
        ),
        ("applyPatchApproval", json!({"fileChanges": {}}), legacy),
        (
            "item/permissions/requestApproval",
            json!({"permissions": {"network": {"enabled": true}, "fileSystem": null}}),
            json!([
                {"permissions": network, "scope": "turn"},
                {"permissions": network, "scope": "session"},
                {"permissions": {}, "scope": "turn"},
            ]),
        ),
        (
            ELICITATION,
            json!({"_meta": mcp_call}),
            json!([
                {"action": "accept", "content": {}},
                {"action": "accept", "content": {}, "_meta": {"persist": "session"}},
                {"action": "decline"},
            ]),
        ),
    ];

    for (method, params, expected) in cases {
        let session = &card(method, &params).option_aliases["allow for this session"];
        let answers = [resume(), choose(session), cancel()];

        let results = answers.map(|answer| result_of(method, &params, &answer));

        assert_eq!(json!(results), expected, "{method}");
    }
}

#[test]
fn a_command_shows_the_permissions_that_it_adds() {
    let params = json!({
        "command": "make", "cwd": "/app", "environmentId": "local",
        "additionalPermissions": {"network": null, "fileSystem": {"write": ["/etc"]}},
    });

    let card = card(COMMAND, &params);

    assert!(card.risky);
    assert_eq!(
        card.message.unwrap(),
        "wants to run, in /app, with more permissions:"
    );
    assert_eq!(
        json!(card.tool_call.unwrap().other_fields),
        json!({"additionalPermissions": {"fileSystem": {"write": ["/etc"]}}})
    );
}

#[test]
fn a_network_approval_names_its_host() {
    let params = json!({"networkApprovalContext": {"host": "example.com", "protocol": "https"}});

    let card = card(COMMAND, &params);

    assert_eq!(
        card.message.unwrap(),
        "wants to reach example.com over the network:"
    );
    assert_eq!(
        card.options,
        ["allow once", "allow example.com for this session"]
    );
}

#[test]
fn a_command_given_as_words_is_quoted() {
    let card = card("execCommandApproval", &json!({"command": ["rm", "a b"]}));

    assert_eq!(card.detail.unwrap(), "rm 'a b'");
}

#[test]
fn a_patch_shows_every_file_and_the_root_that_it_grants() {
    let changes = json!({
        "a": {"type": "add", "content": "new\n"},
        "b": {"type": "delete", "content": "old\n"},
        "c": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x\n+y\n", "move_path": "d"},
    });

    let card = card(
        "applyPatchApproval",
        &json!({"fileChanges": changes, "grantRoot": "/srv"}),
    );

    let detail = card.detail.unwrap();
    for line in ["+new", "-old", "+y", "+++ d"] {
        assert!(detail.contains(line), "no {line} in {detail}");
    }
    assert!(card.message.unwrap().contains("write under /srv"));
    assert_eq!(card.options[1], "allow writes under /srv for this session");
}

#[test]
fn a_patch_is_that_of_its_own_thread_as_last_updated() {
    let mut codex = FakeCodex::at_work();
    let started =
        |path| json!({"item": {"id": "i", "type": "fileChange", "changes": [{"path": path}]}});

    codex.notify(MAIN, "item/started", started("draft"));
    codex.notify(
        MAIN,
        "item/fileChange/patchUpdated",
        json!({"itemId": "i", "changes": [{"path": "mine"}]}),
    );
    codex.notify("kid", "item/started", started("theirs"));
    codex.ask(
        MAIN,
        "item/fileChange/requestApproval",
        json!({"itemId": "i"}),
    );

    let call = codex.pauses()[0].tool_call.clone().unwrap();
    assert_eq!(
        call.action,
        ToolAction::Edit {
            paths: vec!["mine".into()]
        }
    );
}

#[test]
fn a_request_that_does_not_say_what_it_would_do_is_risky() {
    for method in [COMMAND, "item/fileChange/requestApproval"] {
        let card = card(method, &json!({}));

        assert!(card.risky, "{method}");
        assert!(card.message.unwrap().contains("has not named"), "{method}");
    }
}

#[test]
fn questions_are_answered_together() {
    let mut codex = two_questions();
    let name = Answer {
        note: Some("Ada".into()),
        ..resume()
    };

    codex.answer("0#1", &name);
    assert_eq!(codex.conversation.out.settled.len(), 0);

    codex.answer(0, &choose("Red"));
    assert_eq!(codex.conversation.out.settled, [json!(0), json!("0#1")]);
    assert_eq!(
        codex.last_sent()["result"]["answers"],
        json!({"colour": {"answers": ["Red"]}, "name": {"answers": ["Ada"]}})
    );
}

#[test]
fn cancelling_one_question_withdraws_the_rest() {
    let mut codex = two_questions();

    codex.answer(0, &cancel());

    assert_eq!(codex.last_sent()["result"], json!({"answers": {}}));
    assert_eq!(codex.events("pause_closed")[0]["resume_token"], "0#1");
}

#[test]
fn a_question_in_a_message_holds_the_run_until_it_is_answered() {
    let asked_and_ended = || {
        let mut codex = FakeCodex::at_work();
        let questions = json!([{"title": "Which?", "options": ["Red"]}]);

        codex.complete_item(
            MAIN,
            &json!({"type": "agentMessage", "id": "m", "questions": questions}),
        );
        codex.end_turn(MAIN, "Asked.");
        codex.conversation.lull();
        codex
    };

    let mut answered = asked_and_ended();
    answered.answer("message m", &choose("Red"));
    assert_eq!(
        answered.last_sent()["params"]["input"][0]["text"],
        "> Which?\n\nRed"
    );
    assert_eq!(answered.results(), []);

    let mut cancelled = asked_and_ended();
    cancelled.answer("message m", &cancel());
    assert_eq!(cancelled.only_result().output, "Asked.");
}

#[test]
fn what_no_operator_could_answer_is_refused_and_counted() {
    let cases = [
        ("item/tool/call", json!({"tool": "lookup"}), "lookup"),
        ("attestation/generate", json!({}), "attestation/generate"),
        (
            "account/chatgptAuthTokens/refresh",
            json!({}),
            "account/chatgptAuthTokens/refresh",
        ),
        (
            ELICITATION,
            json!({"mode": "openai/userVerification", "serverName": "bank"}),
            "user verification for bank",
        ),
    ];

    for (method, params, denied) in cases {
        let mut codex = asking(method, &params);
        assert_eq!(codex.last_sent()["id"], 0);

        codex.end_turn(MAIN, "Done.");
        assert_eq!(codex.only_result().denied, [denied]);
    }
}
