use serde_json::{Value, json};

use super::{greeted, latest_request, prompted, refuse, reply};
use crate::model::{Answer, Body, Decision, Fault};
use crate::protocol::tests::peer::Peer;

fn login_error() -> Value {
    json!({"code": -32_000, "message": "Authentication required"})
}

/// An agent that has refused a session for want of a login.
fn logged_out(name: &str, methods: &Value) -> Peer {
    let greeting =
        json!({"protocolVersion": 1, "agentInfo": {"name": name}, "authMethods": methods});
    let mut peer = greeted(&greeting);

    refuse(&mut peer, &login_error());

    peer
}

fn methods_sent(peer: &Peer) -> Vec<&str> {
    let frames = peer.sent().iter();

    frames
        .filter_map(|frame| frame["method"].as_str())
        .collect()
}

#[test]
fn the_session_is_reported() {
    let session = Body::AgentSession {
        id: "s".into(),
        model: Some("big".into()),
    };

    assert_eq!(prompted("any").bodies(), [session]);
}

#[test]
fn the_only_way_to_log_in_is_tried() {
    let mut peer = logged_out(
        "any",
        &json!([{"id": "key"}, {"id": "tui", "type": "terminal"}]),
    );
    assert_eq!(peer.last_sent()["params"], json!({"methodId": "key"}));

    reply(&mut peer, &Value::Null);
    reply(&mut peer, &json!({"sessionId": "s"}));

    assert_eq!(
        methods_sent(&peer)[1..],
        [
            "session/new",
            "authenticate",
            "session/new",
            "session/prompt"
        ]
    );
    assert_eq!(peer.results(), []);
}

#[test]
fn a_prompt_that_needs_a_login_is_sent_again() {
    let mut peer = greeted(&json!({"protocolVersion": 1, "authMethods": [{"id": "key"}]}));

    reply(&mut peer, &json!({"sessionId": "s"}));
    refuse(&mut peer, &login_error());
    reply(&mut peer, &json!({}));

    assert_eq!(
        peer.last_sent()["params"]["prompt"][0]["text"],
        "Do the work."
    );
    assert_eq!(peer.results(), []);
}

#[test]
fn a_login_is_tried_once_and_its_failure_names_the_ways() {
    let mut peer = logged_out("any", &json!([{"id": "key", "description": "Set KEY"}]));

    reply(&mut peer, &json!({}));
    refuse(&mut peer, &login_error());

    assert_eq!(peer.result().fault, Some(Fault::Auth));
    assert_eq!(
        peer.result().summary.unwrap(),
        "Authentication required (its ways to log in: key: Set KEY)"
    );
}

#[test]
fn among_several_ways_the_operator_chooses() {
    let methods = json!([{"id": "browser"}, {"id": "key"}]);

    let mut peer = logged_out("any", &methods);
    assert_eq!(peer.pause().options, ["browser", "key"]);
    peer.choose("key");
    assert_eq!(peer.last_sent()["params"], json!({"methodId": "key"}));

    let mut peer = logged_out("any", &methods);
    peer.answer(&Answer::plain(Decision::Cancel));
    assert_eq!(peer.result().fault, Some(Fault::Auth));
}

#[test]
fn gemini_is_never_asked_to_log_in() {
    let peer = logged_out("gemini-cli", &json!([{"id": "oauth-personal"}]));

    assert_eq!(methods_sent(&peer), ["initialize", "session/new"]);
    assert_eq!(peer.result().fault, Some(Fault::Auth));
}

#[test]
fn the_next_prompt_asks_for_a_session_again() {
    let mut peer = logged_out("any", &json!([]));
    let refused = latest_request(&peer);

    peer.conversation.say("Again.");

    assert_eq!(latest_request(&peer)["method"], "session/new");
    assert_ne!(latest_request(&peer)["id"], refused["id"]);
}

#[test]
fn another_protocol_version_fails_every_prompt() {
    let mut peer = greeted(&json!({"protocolVersion": 2}));
    let summary = peer.result().summary.unwrap();

    peer.conversation.say("Again.");

    assert!(summary.contains("protocol version 2"), "{summary}");
    assert_eq!(peer.results().len(), 2);
    assert_eq!(methods_sent(&peer), ["initialize"]);
}

#[test]
fn an_interrupt_before_the_session_ends_the_run() {
    let mut peer = greeted(&json!({"protocolVersion": 1}));

    peer.conversation.interrupt();
    reply(&mut peer, &json!({"sessionId": "s"}));

    assert_eq!(peer.result().fault, Some(Fault::Interrupted));
    assert_eq!(methods_sent(&peer), ["initialize", "session/new"]);
}
