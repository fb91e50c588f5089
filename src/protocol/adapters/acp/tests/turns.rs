use serde_json::json;

use super::{ask, latest_request, prompted, refuse, reply, say, stop, update};
use crate::model::{Body, Decision, Fault};

#[test]
fn only_end_turn_is_a_success() {
    for reason in [
        "max_tokens",
        "max_turn_requests",
        "refusal",
        "cancelled",
        "novel",
    ] {
        let mut peer = prompted("any");

        say(&mut peer, "All done.");
        stop(&mut peer, reason);

        assert!(!peer.result().ok, "{reason}");
    }
}

#[test]
fn a_reply_with_no_stop_reason_ends_the_run() {
    let mut peer = prompted("any");

    reply(&mut peer, &json!({}));

    assert!(!peer.result().ok);
}

#[test]
fn a_gemini_turn_in_which_nothing_came_is_no_success() {
    let mut peer = prompted("gemini-cli");

    reply(
        &mut peer,
        &json!({"stopReason": "end_turn", "_meta": {"quota": {}}}),
    );

    assert!(!peer.result().ok);
}

#[test]
fn an_errors_data_gives_its_cause_and_its_kind() {
    let cases = [
        (
            json!("No such model"),
            "Internal error: No such model",
            None,
        ),
        (json!({}), "Internal error", None),
        (
            json!({"details": "Usage limit reached"}),
            "Internal error: Usage limit reached",
            Some(Fault::RateLimit),
        ),
        (
            json!({"error": {"message": "No", "status": 401}}),
            "Internal error: No",
            Some(Fault::Auth),
        ),
        (
            json!({"message": "No", "errorKind": "rate_limit"}),
            "Internal error: No",
            Some(Fault::RateLimit),
        ),
    ];

    for (data, summary, fault) in cases {
        let mut peer = prompted("any");

        refuse(
            &mut peer,
            &json!({"code": -32_603, "message": "Internal error", "data": data}),
        );

        assert_eq!(peer.result().summary.unwrap(), summary);
        assert_eq!(peer.result().fault, fault, "{data}");
    }
}

#[test]
fn the_code_500_is_an_outage_only_if_the_message_is_the_providers() {
    let outage = Some(Fault::ProviderDown);
    let cases = [
        ("Cannot read properties of undefined", None),
        ("EACCES: permission denied, open 'a'", None),
        (r#"{"error":{"code":500,"message":"no"}}"#, outage),
        ("An internal error has occurred.", outage),
        ("exception TypeError: fetch failed sending request", outage),
    ];

    for (message, fault) in cases {
        let mut peer = prompted("any");

        refuse(&mut peer, &json!({"code": 500, "message": message}));

        assert_eq!(peer.result().fault, fault, "{message}");
    }
}

#[test]
fn an_interrupt_between_turns_leaves_the_next_alone() {
    let mut peer = prompted("any");

    stop(&mut peer, "end_turn");
    peer.conversation.interrupt();
    peer.conversation.say("Again.");
    ask(&mut peer, &json!({"title": "Go on"}));

    assert_eq!(peer.pause().message.as_deref(), Some("asks: Go on"));
    assert_eq!(peer.last_sent()["method"], "session/prompt");
}

#[test]
fn a_note_is_the_next_prompt_of_the_same_run() {
    let mut peer = prompted("any");

    ask(&mut peer, &json!({}));
    peer.answer_with_note(Decision::Resume, "Then push.");
    stop(&mut peer, "end_turn");

    assert_eq!(
        latest_request(&peer)["params"]["prompt"][0]["text"],
        "Then push."
    );
    assert_eq!(peer.results(), []);
}

#[test]
fn the_operator_is_told_of_a_note_that_was_never_sent() {
    let mut peer = prompted("any");

    ask(&mut peer, &json!({}));
    peer.answer_with_note(Decision::Resume, "Then push.");
    stop(&mut peer, "refusal");

    assert_eq!(peer.steps()[0].input, "Then push.");
    assert_eq!(peer.steps()[0].ok, Some(false));
    assert_eq!(
        latest_request(&peer)["params"]["prompt"][0]["text"],
        "Do the work."
    );
}

#[test]
fn whatever_is_refused_unasked_is_denied() {
    let mut peer = prompted("any");

    peer.write(&json!({"id": 1, "method": "fs/write_text_file"}));
    peer.write(&json!({"id": 2, "method": "terminal/create"}));
    ask(&mut peer, &json!({"kind": "move"}));
    stop(&mut peer, "end_turn");

    assert_eq!(
        peer.last_sent()["result"]["outcome"]["outcome"],
        "cancelled"
    );
    assert_eq!(
        peer.result().denied,
        ["fs/write_text_file", "move", "terminal/create"]
    );
}

#[test]
fn a_request_that_is_taken_back_is_withdrawn() {
    let mut peer = prompted("any");
    let closed = Body::PauseClosed {
        resume_token: "p".into(),
    };

    ask(&mut peer, &json!({}));
    peer.write(&json!({"method": "$/cancel_request", "params": {"requestId": "p"}}));

    assert_eq!(peer.bodies().last(), Some(&closed));
}

#[test]
fn another_session_is_a_thread() {
    let mut peer = prompted("any");
    let step = json!({"sessionUpdate": "tool_call", "status": "completed"});
    let chunk = json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "Child."}});

    say(&mut peer, "Parent.");
    for update in [chunk, step] {
        let params = json!({"sessionId": "child", "update": update});

        peer.write(&json!({"method": "session/update", "params": params}));
    }
    let thread = peer.conversation.out.events.last().unwrap().thread.clone();
    stop(&mut peer, "end_turn");

    assert_eq!(thread.as_deref(), Some("child"));
    assert_eq!(peer.result().summary.as_deref(), Some("Parent."));
}

#[test]
fn a_commands_output_is_work_and_its_status_is_not() {
    let mut peer = prompted("any");

    update(&mut peer, "tool_call", json!({"toolCallId": "c"}));
    update(
        &mut peer,
        "tool_call_update",
        json!({"toolCallId": "c", "status": "in_progress"}),
    );
    update(&mut peer, "usage_update", json!({"used": 5}));
    assert!(!peer.conversation.out.is_at_work);

    update(
        &mut peer,
        "tool_call_update",
        json!({"toolCallId": "c", "content": "more"}),
    );
    assert!(peer.conversation.out.is_at_work);
}

#[test]
fn a_command_that_exits_badly_is_a_failed_step() {
    let mut peer = prompted("OpenCode");
    let call = json!({"status": "completed", "rawOutput": {"metadata": {"exit": 1}}});

    update(&mut peer, "tool_call", call);

    assert_eq!(peer.steps()[0].ok, Some(false));
}
