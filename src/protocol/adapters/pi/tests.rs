//! Orders of Pi's frames that the real program cannot be made to send on demand.

use serde_json::{Value, json};

use crate::model::{Amount, Body, Decision, Fault, Protocol};
use crate::protocol::tests::peer::Peer;

/// A Pi that has told its state, and has been sent `prompt`.
fn prompted(prompt: &str) -> Peer {
    let mut peer = Peer::new(Protocol::Pi);

    respond(&mut peer, "get_state", &json!({"sessionId": "s"}));
    peer.conversation.say(prompt);

    peer
}

fn working() -> Peer {
    let mut peer = prompted("Do the work.");

    respond(&mut peer, "prompt", &json!({"disposition": "started"}));
    peer.write(&json!({"type": "agent_start"}));

    peer
}

/// Responds to the latest command of this kind.
fn respond(peer: &mut Peer, command: &str, data: &Value) {
    let sent = peer.sent().iter().rfind(|frame| frame["type"] == command);
    let id = sent.unwrap()["id"].clone();

    peer.write(&json!({
        "type": "response",
        "id": id,
        "command": command,
        "success": true,
        "data": data,
    }));
}

fn settle(peer: &mut Peer) {
    peer.write(&json!({"type": "agent_settled"}));
    respond(peer, "get_state", &json!({}));
}

fn confirm(peer: &mut Peer, title: &str) {
    peer.write(&json!({
        "type": "extension_ui_request",
        "id": "d",
        "method": "confirm",
        "title": title,
        "message": "{}",
    }));
}

fn usage(dollars: f64) -> Value {
    json!({"input": 10, "output": 5, "cost": {"total": dollars}})
}

#[test]
fn a_steer_that_comes_too_late_is_the_next_prompt_of_the_same_run() {
    let mut peer = working();

    peer.conversation.say("Then push.");
    settle(&mut peer);
    respond(&mut peer, "steer", &json!({"disposition": "queued"}));
    respond(&mut peer, "get_state", &json!({"pendingMessageCount": 1}));
    respond(
        &mut peer,
        "clear_queue",
        &json!({"steering": ["Then push."]}),
    );

    assert_eq!(peer.last_sent()["type"], "prompt");
    assert_eq!(peer.last_sent()["message"], "Then push.");
    assert_eq!(peer.results(), []);
}

#[test]
fn a_stop_says_what_was_still_queued() {
    let mut peer = working();

    peer.conversation.interrupt();
    respond(
        &mut peer,
        "clear_queue",
        &json!({"steering": ["Then push."]}),
    );
    peer.write(&json!({"type": "agent_settled", "aborted": true}));
    respond(&mut peer, "abort", &Value::Null);

    assert_eq!(peer.steps()[0].input, "Then push.");
    assert_eq!(peer.result().fault, Some(Fault::Interrupted));
}

#[test]
fn a_command_in_mid_run_does_not_end_it() {
    let mut peer = working();

    peer.conversation.say("/status");
    respond(&mut peer, "prompt", &json!({"disposition": "handled"}));

    assert_eq!(peer.last_sent()["message"], "/status");
    assert_eq!(peer.results(), []);
}

#[test]
fn a_command_that_compacts_ends_when_that_does() {
    let mut peer = prompted("/squeeze");

    respond(&mut peer, "prompt", &json!({"disposition": "handled"}));
    respond(&mut peer, "get_state", &json!({"isCompacting": true}));
    assert_eq!(peer.results(), []);

    peer.write(&json!({"type": "compaction_end", "errorMessage": "Nothing to compact"}));
    respond(&mut peer, "get_state", &json!({}));
    assert!(!peer.result().ok);
}

#[test]
fn a_summary_that_ends_with_no_frame_is_asked_after() {
    let mut peer = prompted("/rewind");

    respond(&mut peer, "prompt", &json!({"disposition": "handled"}));
    respond(&mut peer, "get_state", &json!({"isCompacting": true}));
    peer.conversation.lull();
    respond(&mut peer, "get_state", &json!({}));

    assert!(peer.result().ok);
}

#[test]
fn a_pi_that_exits_as_it_settles_has_its_result() {
    let mut peer = working();

    peer.write(&json!({"type": "agent_settled"}));
    peer.conversation.end();

    assert!(peer.result().ok);
}

#[test]
fn a_pi_that_never_tells_its_state_is_not_waited_for() {
    let mut peer = Peer::new(Protocol::Pi);

    peer.conversation.say("/hello");
    respond(&mut peer, "prompt", &json!({"disposition": "handled"}));

    assert!(peer.result().ok);
}

#[test]
fn a_reply_that_did_not_finish_is_no_success() {
    for reason in ["length", "deferred", "aborted", "error"] {
        let mut peer = working();
        let message = json!({"role": "assistant", "stopReason": reason});

        peer.write(&json!({"type": "message_end", "message": message}));
        settle(&mut peer);

        assert!(!peer.result().ok, "{reason}");
    }
}

#[test]
fn every_side_call_is_billed_once() {
    let mut peer = working();
    let reply = json!({"role": "assistant", "model": "big", "usage": usage(1.0)});
    let frames = [
        json!({"type": "message_update", "usage": usage(1.0)}),
        json!({"type": "message_end", "message": reply}),
        json!({"type": "turn_end", "message": reply}),
        json!({"type": "message_end", "message": {"role": "toolResult", "usage": usage(2.0)}}),
        json!({"type": "compaction_end", "result": {"usage": usage(3.0)}}),
        json!({"type": "entry_appended", "entry": {"model": "small", "usage": usage(4.0)}}),
    ];

    for frame in frames {
        peer.write(&frame);
    }
    peer.conversation.end();

    let models: Vec<_> = peer
        .spent("tokens")
        .into_iter()
        .map(|it| it.model.unwrap())
        .collect();
    assert_eq!(models, ["big", "big", "big", "small"]);
    assert_eq!(peer.amounts("usd"), ["1", "2", "3", "4"]);
}

#[test]
fn a_reply_that_is_killed_as_it_streams_is_billed() {
    let mut peer = working();

    peer.write(&json!({"type": "message_update", "usage": usage(1.0)}));
    peer.conversation.end();

    assert_eq!(peer.amounts("usd"), ["1"]);
    assert!(peer.conversation.out.is_at_work);
}

#[test]
fn a_retry_has_its_kind_and_its_delay() {
    let mut peer = working();

    peer.write(&json!({"type": "auto_retry_start", "errorMessage": "429: No", "delayMs": 2_000}));

    let Some(Body::ModelError(error)) = peer.bodies().pop() else {
        panic!("{:?}", peer.bodies());
    };
    assert_eq!(error.fault, Some(Fault::RateLimit));
    assert_eq!(error.retry_after, Some(Amount::count(2)));
}

#[test]
fn a_reason_that_no_extension_asks_for_is_steered() {
    let mut peer = working();

    confirm(&mut peer, "Allow bash?");
    peer.answer_with_note(Decision::Cancel, "/tmp is safer.");
    peer.write(&json!({"type": "tool_execution_end", "isError": true}));

    assert_eq!(peer.last_sent()["type"], "steer");
    assert_eq!(peer.last_sent()["message"], "Note: /tmp is safer.");
}

#[test]
fn a_dialog_that_gets_no_answer_is_denied() {
    let mut peer = working();

    peer.write(&json!({"type": "extension_ui_request", "id": "n", "method": "novel"}));
    confirm(&mut peer, "Publish?");
    settle(&mut peer);

    assert_eq!(peer.last_sent()["cancelled"], true);
    assert_eq!(peer.result().denied, ["Publish?", "novel"]);
}
