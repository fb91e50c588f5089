//! What adapters pass on ahead of their events, and the plans that they report.

use serde_json::{Value, json};

use super::peer::Peer;
use crate::model::{Body, PlanStep, PlanStepState, Protocol};

fn spoken(peer: &mut Peer) -> Vec<String> {
    let pieces = peer.conversation.out.live.take().spoken;

    pieces.into_iter().map(|piece| piece.text).collect()
}

fn acp_update(update: &Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}})
}

#[test]
fn an_ag_ui_message_is_shown_in_pieces_until_it_is_whole() {
    let piece = |text| json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": text});
    let mut peer = Peer::new(Protocol::AgUi);

    peer.write(&json!({"type": "RUN_STARTED"}));
    peer.write(&json!({"type": "TEXT_MESSAGE_START", "messageId": "m"}));
    peer.write(&piece("All "));
    peer.write(&piece("is "));
    assert_eq!(spoken(&mut peer), ["All is "]);

    peer.write(&piece("well."));
    peer.write(&json!({"type": "TEXT_MESSAGE_END", "messageId": "m"}));

    let text = "All is well.".to_owned();
    assert_eq!(spoken(&mut peer), [""; 0]);
    assert_eq!(peer.bodies().last(), Some(&Body::Message { text }));
}

#[test]
fn an_acp_plan_is_reported_without_its_cancelled_steps() {
    let entries = json!([
        {"content": "Look", "status": "completed"},
        {"content": "Guess", "status": "cancelled"},
        {"content": "Mend", "status": "in_progress"},
    ]);
    let mut peer = Peer::new(Protocol::Acp);

    peer.write(&acp_update(
        &json!({"sessionUpdate": "plan", "entries": entries}),
    ));

    let step = |title: &str, state| PlanStep {
        title: title.into(),
        state,
    };
    let steps = vec![
        step("Look", PlanStepState::Done),
        step("Mend", PlanStepState::Running),
    ];
    assert_eq!(peer.bodies().last(), Some(&Body::AgentPlan { steps }));
}

#[test]
fn what_an_acp_call_first_says_of_itself_is_not_its_output() {
    let call = |kind, text| {
        acp_update(&json!({
            "sessionUpdate": kind, "toolCallId": "c", "kind": "execute", "title": "make",
            "status": "in_progress", "content": [{"content": {"text": text}}],
        }))
    };
    let mut peer = Peer::new(Protocol::Acp);

    peer.write(&call("tool_call", "[in src]\n"));
    peer.write(&call("tool_call_update", "built\n"));

    let [printed] = peer
        .conversation
        .out
        .live
        .take()
        .printed
        .try_into()
        .unwrap();
    assert_eq!(printed.command, "make");
    assert_eq!(printed.lines, "built\n");
}
