//! The typed tool call that each adapter gives its approvals.

use serde_json::{Value, json};

use super::lines::hear;
use crate::model::{Body, Protocol, ToolAction, ToolCall};
use crate::protocol::hook::HookCall;

/// The tool call of the pause that these frames end with.
fn call_in(protocol: Protocol, frames: &[Value]) -> Option<ToolCall> {
    let event = hear(protocol, frames).events.pop().unwrap();

    let Body::Pause(question) = event.body else {
        panic!("{event:?} is no pause");
    };

    question.tool_call.map(|call| ToolCall {
        undrawn_edits: Vec::new(),
        ..*call
    })
}

fn run(command: &str) -> ToolAction {
    ToolAction::Run {
        command: command.into(),
    }
}

fn edit(paths: &[&str]) -> ToolAction {
    ToolAction::Edit {
        paths: paths.iter().map(ToString::to_string).collect(),
    }
}

#[test]
fn claude_names_its_tool_and_folder_and_what_the_input_does() {
    let cases = [
        ("Bash", json!({"command": "ls"}), run("ls")),
        (
            "Write",
            json!({"file_path": "a", "content": "x"}),
            edit(&["a"]),
        ),
        ("Read", json!({"file_path": "a"}), ToolAction::Other),
        (
            "mcp__db__query",
            json!({"command": "ls"}),
            ToolAction::Other,
        ),
    ];

    for (tool, input, action) in cases {
        let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input});
        let frames = [
            json!({"type": "system", "subtype": "init", "cwd": "/app"}),
            json!({"type": "control_request", "request_id": "1", "request": request}),
        ];

        let call = call_in(Protocol::Claude, &frames);

        assert_eq!(call, Some(ToolCall::new(tool, Some("/app"), action)));
    }
}

#[test]
fn a_hook_gives_the_same_call_as_stdio() {
    let call = HookCall::new(json!({
        "hook_event_name": "PermissionRequest",
        "cwd": "/app",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }));

    let questions = call.prompt("/app").unwrap().questions(call.cwd());

    assert_eq!(
        questions[0].tool_call.as_deref(),
        Some(&ToolCall::new("Bash", Some("/app"), run("ls")))
    );
}

#[test]
fn a_codex_command_has_the_folder_of_its_request() {
    let request = json!({
        "id": 0,
        "method": "item/commandExecution/requestApproval",
        "params": {"command": "ls", "cwd": "/app"},
    });

    let call = call_in(Protocol::Codex, &[request]);

    assert_eq!(call, Some(ToolCall::new("shell", Some("/app"), run("ls"))));
}

#[test]
fn a_codex_edit_has_the_paths_of_the_item_before_it() {
    let item = json!({"id": "i", "type": "fileChange", "changes": [{"path": "a"}, {"path": "b"}]});
    let frames = [
        json!({"method": "item/started", "params": {"item": item}}),
        json!({"id": 0, "method": "item/fileChange/requestApproval", "params": {"itemId": "i"}}),
    ];

    let call = call_in(Protocol::Codex, &frames);

    assert_eq!(call, Some(ToolCall::new("edit", None, edit(&["a", "b"]))));
}

#[test]
fn an_acp_call_is_told_by_its_kind_and_its_diffs() {
    let diff = json!({"type": "diff", "path": "a", "newText": "x"});
    let cases = [
        ("execute", json!([]), run("ls"), None),
        ("edit", json!([diff]), edit(&["a"]), Some("ls")),
        ("fetch", json!([]), ToolAction::Other, Some("ls")),
    ];

    for (kind, content, action, title) in cases {
        let request = json!({
            "id": 0,
            "method": "session/request_permission",
            "params": {"toolCall": {"kind": kind, "title": "ls", "content": content}},
        });

        let call = call_in(Protocol::Acp, &[request]);

        let expected = ToolCall {
            title: title.map(String::from),
            ..ToolCall::new(kind, None, action)
        };
        assert_eq!(call, Some(expected));
    }
}

#[test]
fn a_pi_dialog_is_a_call_only_if_it_names_a_tool() {
    let confirm = |title: &str| {
        let dialog = json!({
            "type": "extension_ui_request",
            "id": "1",
            "method": "confirm",
            "title": title,
            "message": r#"{"command":"ls"}"#,
        });

        call_in(Protocol::Pi, &[dialog])
    };

    assert_eq!(
        confirm("Allow bash?"),
        Some(ToolCall::new("bash", None, run("ls")))
    );
    assert_eq!(confirm("Go on?"), None);
}

#[test]
fn a_native_approval_keeps_to_its_own_words() {
    let pause = json!({
        "type": "pause",
        "resume_token": 1,
        "reason": "approval",
        "input": {"command": "ls"},
    });

    assert_eq!(call_in(Protocol::Native, &[pause]), None);
}
