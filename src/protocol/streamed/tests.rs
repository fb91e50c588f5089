//! Events as real servers spell them.

use serde_json::{Value, json};

use super::*;
use crate::model::{Body, Event, Time};
use crate::protocol::read_logged;
use crate::testing::sim::events;

fn event(value: &Value) -> Event {
    events(std::slice::from_ref(value)).events.remove(0)
}

/// Reads an event, and checks that its line of the log reads the same.
#[track_caller]
fn read(value: &Value) -> Option<Streamed> {
    let event = event(value);
    let logged = read_logged(&event.to_json(Some("a"), Time::UNIX_EPOCH)).unwrap();

    assert_eq!(read_streamed(&logged), read_streamed(&event), "{value}");
    read_streamed(&event)
}

#[test]
fn text_goes_by_many_names() {
    for value in [
        json!({"event_type": "token", "step": 1, "data": {"content": "Hi"}}),
        json!({"type": "token", "token": "Hi"}),
        json!({"type": "chunk", "data": "Hi"}),
        json!({"event": "token", "data": "Hi"}),
        json!({"type": "text-delta", "id": "t1", "delta": "Hi"}),
        json!({"type": "text-delta", "textDelta": "Hi"}),
        json!({"type": "response.output_text.delta", "delta": "Hi"}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hi"}}),
        json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "Hi"}),
        json!({"event": "on_chat_model_stream", "data": {"chunk": {"content": [{"text": "Hi"}]}}}),
    ] {
        let text = Streamed::Text(Voice::Speech, "Hi".into());

        assert_eq!(read(&value), Some(text), "{value}");
    }
}

#[test]
fn thinking_goes_by_many_names() {
    for value in [
        json!({"type": "thinking", "content": "Hm"}),
        json!({"type": "thought", "data": "Hm"}),
        json!({"type": "reasoning-delta", "delta": "Hm"}),
        json!({"type": "content_block_delta", "delta": {"thinking": "Hm"}}),
    ] {
        let thought = Streamed::Text(Voice::Thought, "Hm".into());

        assert_eq!(read(&value), Some(thought), "{value}");
    }
}

#[test]
fn a_call_goes_by_many_names() {
    let inner =
        json!({"event_type": "tool_call", "data": {"tool_name": "ls", "arguments": {"d": 1}}});

    for value in [
        json!({"type": "step", "data": inner}),
        inner,
        json!({"type": "tool_start", "tool": "ls", "input": {"d": 1}}),
        json!({"type": "tool_call", "name": "ls", "args": {"d": 1}}),
        json!({"type": "tool_call", "tool_call": {"function": {"name": "ls", "arguments": "{\"d\":1}"}}}),
        json!({"type": "tool-input-available", "toolName": "ls", "input": {"d": 1}}),
        json!({"type": "action", "action": "ls", "action_input": {"d": 1}}),
        json!({"type": "tool_call", "tool": "ls", "step": 3, "d": 1}),
    ] {
        let Some(Streamed::Call(call)) = read(&value) else {
            panic!("{value} is no call");
        };

        assert_eq!(call.tool, "ls", "{value}");
        assert_eq!(call.input, json!({"d": 1}), "{value}");
    }
}

#[test]
fn a_result_says_in_many_ways_whether_it_failed() {
    for (fields, ok) in [
        (json!({"is_error": true}), Some(false)),
        (json!({"isError": false}), Some(true)),
        (json!({"success": false}), Some(false)),
        (json!({"status": "error"}), Some(false)),
        (json!({"error": "no such file"}), Some(false)),
        (json!({"ok": true, "result": {"exit_code": 2}}), Some(false)),
        (json!({"error": null, "result": "x"}), None),
        (json!({"error": "None"}), Some(true)),
        (json!({"failed": 1, "passed": 9}), None),
    ] {
        let value = json!({"type": "tool_result", "data": fields});
        let Some(Streamed::CallResult(result)) = read(&value) else {
            panic!("{value} is no result");
        };

        assert_eq!(result.ok, ok, "{value}");
    }
}

#[test]
fn an_error_has_its_message_under_many_names() {
    for value in [
        json!({"type": "error", "data": {"message": "boom"}}),
        json!({"type": "error", "data": "boom"}),
        json!({"type": "error", "errorText": "boom"}),
        json!({"type": "error", "error": {"type": "api_error", "message": "boom"}}),
    ] {
        assert_eq!(
            read(&value),
            Some(Streamed::Error("boom".into())),
            "{value}"
        );
    }
}

#[test]
fn a_word_without_its_usual_fields_is_only_an_unknown_event() {
    for value in [
        json!({"type": "token", "content": 7}),
        json!({"type": "token"}),
        json!({"type": "action", "name": "review"}),
        json!({"type": "message", "role": "user", "content": "Hi"}),
        json!({"type": "error", "frame": {"message": "of another protocol"}}),
        json!({"type": "connected", "session_id": "s"}),
    ] {
        assert_eq!(read(&value), None, "{value}");
    }
}

#[test]
fn a_step_with_a_tool_is_no_envelope() {
    let value = json!({"type": "step", "data": {"tool": "ls", "event_type": "tool_call"}});

    assert!(matches!(event(&value).body, Body::Step(_)));
}

#[test]
fn an_answer_that_is_marked_failed_is_no_success() {
    let Body::Result(outcome) = event(&json!({"type": "final_answer", "success": false})).body
    else {
        panic!("it is no result");
    };

    assert!(!outcome.ok);
}

#[test]
fn a_known_name_outranks_an_unknown_type_and_the_log_keeps_both() {
    for value in [
        json!({"event": "error", "data": {"type": "Overloaded", "message": "boom"}}),
        json!({"sse_event": "error", "type": "Overloaded", "message": "boom"}),
    ] {
        assert_eq!(read(&value), Some(Streamed::Error("boom".into())));
        assert_eq!(event(&value).extra["data.type"], "Overloaded");
    }
}

#[test]
fn a_pause_is_known_by_its_name_in_any_case_whatever_type_it_carries() {
    for value in [
        json!({"event": "autonomy_paused", "data": {"type": "approval", "resume_token": "t"}}),
        json!({"sse_event": "pause", "type": "tool_call", "resume_token": "t"}),
        json!({"type": "AUTONOMY_PAUSED", "resume_token": "t"}),
    ] {
        assert!(matches!(event(&value).body, Body::Pause(_)), "{value}");
    }
}

#[test]
fn a_name_that_says_no_more_leaves_the_type_and_is_kept() {
    for (name, kind) in [
        ("message", "connected"),
        ("update", "connected"),
        ("chunk", "tool_call"),
        ("error", "tool_error"),
    ] {
        let event = event(&json!({"event": name, "data": {"type": kind}}));

        assert_eq!(event.body, Body::Other { kind: kind.into() });
        assert_eq!(event.extra["event"], name);
    }
}

#[test]
fn every_type_is_in_the_manual() {
    let manual = include_str!("../../../docs/events.md");

    for word in names::TYPES.iter().flat_map(|(_, words)| *words) {
        assert!(
            manual.contains(&format!("`{word}`")),
            "docs/events.md lacks {word}"
        );
    }
}
