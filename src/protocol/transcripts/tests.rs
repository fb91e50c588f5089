use serde_json::{Value, json};

use super::SessionTranscript;
use crate::model::{Body, Event, Fault, lenient};
use crate::protocol::SessionStore;

/// Reads records, each dated by its second, and ends with a lull.
fn read(store: SessionStore, records: &[(u32, Value)]) -> (Vec<Event>, SessionTranscript) {
    let mut transcript = SessionTranscript::new(store, None);

    for (second, record) in records {
        let mut record = record.clone();
        record["timestamp"] = format!("2026-03-01T10:00:{second:02}Z").into();

        transcript.read(record.to_string().as_bytes());
    }
    transcript.lull();

    (transcript.take_events(), transcript)
}

/// Returns a line for each event: its second, and what it says.
fn told(store: SessionStore, records: &[(u32, Value)]) -> Vec<String> {
    read(store, records).0.iter().map(describe).collect()
}

fn describe(event: &Event) -> String {
    let what = if let Body::Message { text } = &event.body {
        text.clone()
    } else if let Body::StepStarted(step) = &event.body {
        format!("start {} {}", step.tool, lenient::prose(&step.input))
    } else if let Body::Step(step) = &event.body {
        let how = if step.ok == Some(true) {
            "ok"
        } else {
            "failed"
        };

        format!("{how} {}: {}", step.tool, lenient::prose(&step.output))
    } else if let Body::Result(outcome) = &event.body {
        match (outcome.ok, outcome.fault) {
            (true, _) => "succeeded".to_owned(),
            (false, fault) => format!("ended {}", fault.map_or("badly", Fault::as_str)),
        }
    } else {
        json!(event.body)["type"].as_str().unwrap().to_owned()
    };

    format!("{} {what}", event.ts.unwrap().format("%-S"))
}

fn claude_user(content: Value) -> Value {
    json!({"type": "user", "cwd": "/shop", "gitBranch": "main", "message": {"content": content}})
}

fn claude_reply(block: Value, stop_reason: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [block], "stop_reason": stop_reason}})
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

#[test]
fn claudes_turn_ends_after_the_last_block_of_its_reply() {
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": "ls"});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": "a"});
    let records = [
        (0, claude_user(json!("Look"))),
        (1, claude_reply(call, json!("tool_use"))),
        (2, claude_user(json!([result]))),
        (
            3,
            claude_reply(json!({"type": "thinking"}), json!("end_turn")),
        ),
        (9, claude_reply(text("One."), json!("end_turn"))),
        (9, claude_reply(text("Two."), json!("end_turn"))),
    ];

    let expected = [
        "0 > Look",
        "1 start Bash ls",
        "2 ok Bash: a",
        "9 One.",
        "9 Two.",
        "9 succeeded",
    ];
    assert_eq!(told(SessionStore::Claude, &records), expected);
}

#[test]
fn a_turn_with_no_stop_reason_ends_at_the_next_prompt_and_at_its_own_time() {
    let records = [
        (0, claude_user(json!("One"))),
        (1, claude_reply(text("Done."), Value::Null)),
        (30, claude_user(json!("Two"))),
        (40, claude_user(json!("Three"))),
    ];

    let expected = [
        "0 > One",
        "1 Done.",
        "1 succeeded",
        "30 > Two",
        "30 ended interrupted",
        "40 > Three",
    ];
    assert_eq!(told(SessionStore::Claude, &records), expected);
}

#[test]
fn what_claude_writes_in_the_users_name_is_no_prompt_and_no_task() {
    let command =
        |name: &str| format!("<command-name>/{name}</command-name><command-args>x</command-args>");
    let records = [
        (0, claude_user(json!(command("model")))),
        (
            0,
            claude_user(json!("<local-command-stdout>set</local-command-stdout>")),
        ),
        (1, claude_user(json!(command("review")))),
        (
            1,
            json!({"type": "user", "isMeta": true, "message": {"content": "Review it."}}),
        ),
        (2, claude_reply(text("Hm."), json!("tool_use"))),
        (
            3,
            claude_user(json!([text("[Request interrupted by user]")])),
        ),
    ];

    let expected = ["2 > /review x", "2 Hm.", "3 ended interrupted"];
    assert_eq!(told(SessionStore::Claude, &records), expected);

    let (_, transcript) = read(SessionStore::Claude, &records);
    assert_eq!(transcript.identity().task.as_deref(), Some("/review x"));
    assert_eq!(transcript.identity().branch.as_deref(), Some("main"));
}

#[test]
fn claudes_own_error_fails_the_turn_with_its_fault() {
    let mut error = claude_reply(text("Not logged in"), json!("stop_sequence"));
    error["message"]["model"] = "<synthetic>".into();
    error["isApiErrorMessage"] = true.into();
    error["error"] = "authentication_failed".into();

    let records = [
        (0, claude_user(json!("Go"))),
        (
            1,
            json!({"type": "system", "subtype": "api_error", "error": {"status": 401}}),
        ),
        (2, error),
    ];

    assert_eq!(
        told(SessionStore::Claude, &records),
        ["0 > Go", "1 model_error", "2 ended auth"]
    );
}

fn codex_event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn codex_call(name: &str, arguments: Value) -> Value {
    let item = json!({"type": "function_call", "call_id": name, "name": name, "arguments": arguments.to_string()});

    json!({"type": "response_item", "payload": item})
}

fn codex_output(name: &str, output: &str) -> Value {
    let item = json!({"type": "function_call_output", "call_id": name, "output": output});

    json!({"type": "response_item", "payload": item})
}

#[test]
fn codexs_calls_have_their_live_names_and_a_poll_is_none() {
    let limits = json!({"primary": {"used_percent": 40, "window_minutes": 300}});
    let count = codex_event(json!({"type": "token_count", "rate_limits": limits}));
    let refusal = json!({"message": "no", "codex_error_info": {"http_connection_failed": {"http_status_code": 429}}});
    let records = [
        (
            0,
            codex_event(json!({"type": "user_message", "message": "Test"})),
        ),
        (1, codex_call("exec_command", json!({"cmd": "make"}))),
        (
            2,
            codex_output(
                "exec_command",
                "Process exited with code 2\nOutput:\nExit code: 0",
            ),
        ),
        (2, count.clone()),
        (3, codex_call("write_stdin", json!({"chars": ""}))),
        (4, codex_output("write_stdin", "more")),
        (4, count),
        (
            5,
            codex_event(json!({"type": "task_complete", "error": refusal})),
        ),
    ];

    let expected = [
        "0 > Test",
        "1 start shell make",
        "2 failed shell: Exit code: 0",
        "2 budget",
        "5 ended rate_limit",
    ];
    assert_eq!(told(SessionStore::Codex, &records), expected);
}

#[test]
fn codexs_patch_is_an_edit_of_its_files() {
    let patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n*** End Patch";
    let records = [(0, codex_call("apply_patch", json!({"input": patch})))];

    let (events, _) = read(SessionStore::Codex, &records);

    let changes = json!([
        {"path": "a", "kind": {"type": "add", "move_path": null}, "diff": "new\n"},
        {"path": "b", "kind": {"type": "update", "move_path": "c"}, "diff": "@@\n-x\n+y\n"},
    ]);
    assert_eq!(json!(events[0].body)["input"], changes);
}

#[test]
fn the_turns_that_a_codex_fork_has_copied_are_not_told() {
    let header = |id: &str| json!({"type": "session_meta", "payload": {"id": id}});
    let turn = |id: &str| codex_event(json!({"type": "task_started", "turn_id": id}));
    let prompt = |text: &str| codex_event(json!({"type": "user_message", "message": text}));
    let records = [
        (0, header("0193")),
        (0, header("0191")),
        (0, turn("0192")),
        (0, prompt("Old")),
        (1, turn("0194")),
        (1, prompt("New")),
    ];

    assert_eq!(told(SessionStore::Codex, &records), ["1 > New"]);
}

#[test]
fn a_message_that_gemini_writes_again_is_told_once() {
    let reply =
        |calls: Value| json!({"id": "r", "type": "gemini", "content": "Now.", "toolCalls": calls});
    let call = |status: &str| {
        let result = json!([{"functionResponse": {"response": {"output": "a"}}}]);

        json!([{"id": "c", "name": "ls", "args": ".", "status": status, "result": result}])
    };
    let records = [
        (
            0,
            json!({"id": "0", "type": "user", "content": [{"text": "<session_context>"}]}),
        ),
        (
            0,
            json!({"id": "p", "type": "user", "content": [{"text": "Look"}]}),
        ),
        (1, reply(Value::Null)),
        (1, reply(call("scheduled"))),
        (1, reply(call("success"))),
        (1, reply(call("success"))),
        (8, json!({"id": "e", "type": "gemini", "content": "Done."})),
    ];

    let expected = [
        "0 > Look",
        "1 Now.",
        "1 start ls .",
        "1 ok ls: a",
        "8 Done.",
        "8 succeeded",
    ];
    assert_eq!(told(SessionStore::Gemini, &records), expected);
}

#[test]
fn pis_error_ends_its_turn_only_if_no_try_follows() {
    let message = |message: Value| json!({"type": "message", "message": message});
    let prompt = message(json!({"role": "user", "content": "Go"}));
    let error = message(json!({"role": "assistant", "stopReason": "error", "errorMessage": "429"}));
    let answer =
        message(json!({"role": "assistant", "stopReason": "stop", "content": [text("Done.")]}));
    let records = [
        (0, prompt.clone()),
        (1, error.clone()),
        (2, answer),
        (10, prompt),
        (11, error),
    ];

    let expected = [
        "0 > Go",
        "2 Done.",
        "2 succeeded",
        "10 > Go",
        "11 ended rate_limit",
    ];
    assert_eq!(told(SessionStore::Pi, &records), expected);
}

#[test]
fn a_sub_agent_has_steps_and_no_turns() {
    let mut transcript = SessionTranscript::new(SessionStore::Claude, Some("helper".into()));

    for record in [
        claude_user(json!("Help")),
        claude_reply(text("Done."), json!("end_turn")),
    ] {
        transcript.read(record.to_string().as_bytes());
    }
    transcript.close_turn();

    let events = transcript.take_events();
    assert_eq!(events.len(), 1);
    assert_eq!(events[0].thread.as_deref(), Some("helper"));
}
