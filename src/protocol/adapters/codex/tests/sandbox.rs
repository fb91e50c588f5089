//! The sandbox and the approval policy with which a turn starts.

use super::*;

/// A Codex whose thread began in this sandbox, and which has been asked for its config.
fn begun_in(sandbox: &str) -> FakeCodex {
    FakeCodex::with_thread(json!({"sandbox": {"type": sandbox}, "approvalPolicy": "never"}))
}

/// The fields of `turn/start`, where one layer of the config has these settings.
fn turn_start(sandbox: &str, source: &str, settings: &Value) -> Value {
    let mut codex = begun_in(sandbox);
    let layer = json!({"name": {"type": source}, "config": settings});

    codex.reply(
        "config/read",
        &json!({"config": settings, "layers": [layer]}),
    );

    codex.last_call("turn/start")["params"].clone()
}

#[test]
fn the_stricter_sandbox_wins_unless_the_arguments_chose_one() {
    let full_access = json!({"sandbox_mode": "danger-full-access"});
    let read_only = json!({"sandbox_mode": "read-only"});

    let cases = [
        ("readOnly", "user", &json!({}), Some("workspaceWrite")),
        ("readOnly", "user", &read_only, None),
        (
            "readOnly",
            "project",
            &json!({"default_permissions": "audit"}),
            None,
        ),
        ("workspaceWrite", "user", &json!({}), None),
        ("workspaceWrite", "user", &read_only, Some("readOnly")),
        (
            "dangerFullAccess",
            "user",
            &full_access,
            Some("workspaceWrite"),
        ),
        ("dangerFullAccess", "sessionFlags", &full_access, None),
    ];

    for (sandbox, source, settings, sent) in cases {
        let params = turn_start(sandbox, source, settings);

        assert_eq!(
            params["sandboxPolicy"]["type"].as_str(),
            sent,
            "{sandbox} {source} {settings}"
        );
    }
}

#[test]
fn only_the_arguments_loosen_the_approval_policy() {
    let loose = json!({"approval_policy": "never", "approvals_reviewer": "auto_review"});

    let by_user = turn_start("workspaceWrite", "user", &loose);
    assert_eq!(by_user["approvalPolicy"], "untrusted");
    assert_eq!(by_user["approvalsReviewer"], "user");

    let by_arguments = turn_start("workspaceWrite", "sessionFlags", &loose);
    assert_eq!(by_arguments["approvalPolicy"], Value::Null);
    assert_eq!(by_arguments["approvalsReviewer"], Value::Null);
}

#[test]
fn a_config_that_cannot_be_read_loosens_nothing() {
    for (sandbox, sent) in [
        ("readOnly", None),
        ("dangerFullAccess", Some("workspaceWrite")),
    ] {
        let mut codex = begun_in(sandbox);

        codex.refuse("config/read", "no");

        let params = &codex.last_call("turn/start")["params"];
        assert_eq!(params["sandboxPolicy"]["type"].as_str(), sent);
        assert_eq!(params["approvalPolicy"], "untrusted");
    }
}
