use serde_json::{Value, json};

use super::{HookCall, Settlement, shows_decided};
use crate::model::{Body, Decision};
use crate::protocol::json::overlay;

fn call(event: &str, fields: Value) -> HookCall {
    let mut frame = json!({
        "hook_event_name": event,
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    });
    overlay(&mut frame, &fields);

    HookCall::new(frame)
}

fn main_agent() -> Value {
    json!({})
}

fn sub_agent() -> Value {
    json!({"agent_id": "a1"})
}

/// What `later` shows of the prompt that `asker` raised.
fn settlement(asker: Value, decision: Option<Decision>, later: &HookCall) -> Option<Settlement> {
    let prompt = call("PermissionRequest", asker).prompt("").unwrap();

    later.settles(&later.moment(), &prompt.tokens()[0], decision)
}

#[test]
fn the_main_agent_withdraws_its_own_prompt_and_not_a_sub_agents() {
    for event in [
        "Stop",
        "StopFailure",
        "UserPromptSubmit",
        "Notification",
        "PostToolUse",
    ] {
        let later = call(event, json!({"notification_type": "idle_prompt"}));

        let own = settlement(main_agent(), None, &later);
        assert_eq!(own, Some(Settlement::Withdrawn), "{event}");
        assert_eq!(settlement(sub_agent(), None, &later), None, "{event}");
    }
}

#[test]
fn a_sub_agents_prompt_goes_with_its_call_its_thread_or_its_session() {
    for later in [
        call("PostToolUse", sub_agent()),
        call("SubagentStop", sub_agent()),
        call("SessionEnd", main_agent()),
    ] {
        let settled = settlement(sub_agent(), None, &later);

        assert_eq!(settled, Some(Settlement::Withdrawn));
    }

    let stop = call("SubagentStop", sub_agent());
    assert_eq!(settlement(main_agent(), None, &stop), None);
}

#[test]
fn another_session_settles_nothing() {
    let end = call("SessionEnd", json!({"session_id": "s2"}));

    assert_eq!(settlement(main_agent(), None, &end), None);
}

#[test]
fn a_cancel_is_delivered_only_if_the_thread_goes_on_without_its_call() {
    let cases = [
        ("PreToolUse", Some(Settlement::Delivered)),
        ("Stop", Some(Settlement::Delivered)),
        ("PostToolUse", Some(Settlement::Withdrawn)),
        ("PostToolUseFailure", Some(Settlement::Withdrawn)),
        ("SessionEnd", Some(Settlement::Withdrawn)),
        ("Notification", None),
    ];

    for (event, expected) in cases {
        let later = call(event, main_agent());
        let settled = settlement(main_agent(), Some(Decision::Cancel), &later);

        assert_eq!(settled, expected, "{event}");
    }
}

#[test]
fn a_stop_is_a_result_unless_a_sub_agent_works_on() {
    let gives_result = |kind: &str| {
        let stop = call("Stop", json!({"background_tasks": [{"type": kind}]}));
        let events = stop.events_at(&stop.moment());

        events.iter().any(|it| matches!(it.body, Body::Result(_)))
    };

    assert!(!gives_result("subagent"));
    assert!(gives_result("shell"));
}

#[test]
fn a_log_shows_a_call_decided_once_it_starts_or_has_a_result() {
    let shows = |record: Value| shows_decided(record.to_string().as_bytes(), "t1");
    let result = json!([{"type": "tool_result", "tool_use_id": "t1"}]);
    let call = json!([{"type": "tool_use", "id": "t1"}]);

    assert!(shows(json!({"type": "call-started", "toolUseId": "t1"})));
    assert!(shows(
        json!({"type": "user", "message": {"content": result}})
    ));
    assert!(!shows(json!({"type": "call-started", "toolUseId": "t2"})));
    assert!(!shows(
        json!({"type": "assistant", "message": {"content": call}})
    ));
}
