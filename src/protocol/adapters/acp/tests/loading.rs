use serde_json::{Value, json};

use super::{latest_request, reply, say, stop, update};
use crate::model::{CarryOver, Protocol};
use crate::protocol::tests::peer::Peer;

/// An agent with these capabilities, that is to be prompted in the earlier session `s`.
fn loading(capabilities: &Value) -> Peer {
    let mut peer = Peer::in_session(Protocol::Acp, Some("s"));
    let greeting = json!({"protocolVersion": 1, "agentCapabilities": capabilities});

    peer.conversation.say("Go on.");
    reply(&mut peer, &greeting);

    peer
}

#[test]
fn the_history_that_is_replayed_is_no_new_work() {
    let mut peer = loading(&json!({"loadSession": true}));
    assert_eq!(latest_request(&peer)["method"], "session/load");

    say(&mut peer, "Old. ");
    update(
        &mut peer,
        "tool_call",
        json!({"toolCallId": "c", "status": "completed"}),
    );
    reply(&mut peer, &json!({}));
    assert_eq!(latest_request(&peer)["params"]["sessionId"], "s");

    say(&mut peer, "New.");
    stop(&mut peer, "end_turn");
    assert_eq!(peer.result().summary.unwrap(), "New.");
    assert_eq!(peer.steps(), []);
}

#[test]
fn only_the_first_cost_may_be_carried_over() {
    let mut peer = loading(&json!({"loadSession": true}));
    reply(&mut peer, &json!({}));

    for amount in [3, 4] {
        let cost = json!({"amount": amount, "currency": "USD"});

        update(&mut peer, "usage_update", json!({"used": 0, "cost": cost}));
    }

    let totals = peer
        .spent("usd")
        .into_iter()
        .flat_map(|it| it.running_total);
    let carried_over: Vec<CarryOver> = totals.map(|it| it.carry_over).collect();
    assert_eq!(carried_over, [CarryOver::Likely, CarryOver::No]);
}

#[test]
fn an_agent_that_cannot_load_is_given_no_new_session_in_its_place() {
    let peer = loading(&json!({}));

    assert_eq!(latest_request(&peer)["method"], "initialize");
    assert!(!peer.result().ok);
}
