//! Agents that speak ACP in the ways that its schema allows, and in some that it does not.

mod cards;
mod loading;
mod opening;
mod spend;
mod turns;

use serde_json::{Value, json};

use crate::model::Protocol;
use crate::protocol::tests::peer::Peer;

/// An agent of this name that has been sent its first prompt.
fn prompted(name: &str) -> Peer {
    let mut peer = greeted(&json!({"protocolVersion": 1, "agentInfo": {"name": name}}));
    let session = json!({"sessionId": "s", "models": {"currentModelId": "big"}});

    reply(&mut peer, &session);

    peer
}

/// An agent that is to be prompted, and has answered `initialize` with `greeting`.
fn greeted(greeting: &Value) -> Peer {
    let mut peer = Peer::new(Protocol::Acp);

    peer.conversation.say("Do the work.");
    reply(&mut peer, greeting);

    peer
}

fn latest_request(peer: &Peer) -> Value {
    let is_request = |frame: &&Value| frame["method"].is_string() && frame["id"].is_u64();

    peer.sent().iter().rfind(is_request).unwrap().clone()
}

fn reply(peer: &mut Peer, result: &Value) {
    peer.write(&json!({"id": latest_request(peer)["id"], "result": result}));
}

fn refuse(peer: &mut Peer, error: &Value) {
    peer.write(&json!({"id": latest_request(peer)["id"], "error": error}));
}

fn stop(peer: &mut Peer, reason: &str) {
    reply(peer, &json!({"stopReason": reason}));
}

fn update(peer: &mut Peer, kind: &str, mut fields: Value) {
    fields["sessionUpdate"] = kind.into();

    peer.write(
        &json!({"method": "session/update", "params": {"sessionId": "s", "update": fields}}),
    );
}

fn say(peer: &mut Peer, text: &str) {
    update(
        peer,
        "agent_message_chunk",
        json!({"content": {"text": text}}),
    );
}

fn ask(peer: &mut Peer, call: &Value) {
    let options = json!([
        {"optionId": "proceed_always", "name": "Always", "kind": "allow_always"},
        {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
        {"optionId": "no", "name": "Reject", "kind": "reject_once"},
    ]);

    ask_with(peer, call, &options);
}

fn ask_with(peer: &mut Peer, call: &Value, options: &Value) {
    let params = json!({"sessionId": "s", "toolCall": call, "options": options});

    peer.write(&json!({"id": "p", "method": "session/request_permission", "params": params}));
}
