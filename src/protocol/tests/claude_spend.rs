//! Claude Code's tokens and dollars, each reported once and as soon as it is known.

use serde_json::{Value, json};

use super::lines::hear;
use crate::model::{Amount, Body, CacheWrites, Protocol, Spent};

fn spends(frames: &[Value]) -> Vec<Spent> {
    let mut spends = Vec::new();

    for event in hear(Protocol::Claude, frames).events {
        if let Body::Spend(spent) = event.body {
            spends.push(spent);
        }
    }

    spends
}

fn amounts(frames: &[Value]) -> Vec<String> {
    let describe = |spent: &Spent| format!("{} {}", spent.amount, spent.unit);

    spends(frames).iter().map(describe).collect()
}

fn message(id: &str) -> Value {
    json!({"id": id, "model": "opus", "usage": {"input_tokens": 1_000, "output_tokens": 1}})
}

fn reply(id: &str) -> Value {
    json!({"type": "assistant", "message": message(id)})
}

fn stream_start(id: &str) -> Value {
    json!({"type": "stream_event", "event": {"type": "message_start", "message": message(id)}})
}

fn stream_end() -> Value {
    let event = json!({"type": "message_delta", "usage": {"output_tokens": 50}});

    json!({"type": "stream_event", "event": event})
}

/// A result whose running totals are those of this many replies.
fn result_after(replies: u32) -> Value {
    let usage = json!({"inputTokens": 1_000 * replies, "outputTokens": 50 * replies});

    json!({
        "type": "result",
        "session_id": "s",
        "total_cost_usd": f64::from(replies) / 4.0,
        "modelUsage": {"opus": usage},
    })
}

#[test]
fn a_streamed_reply_counts_as_it_begins_and_as_it_ends() {
    let frames = [
        stream_start("m1"),
        reply("m1"),
        stream_end(),
        result_after(1),
    ];

    assert_eq!(amounts(&frames), ["1001 tokens", "49 tokens", "0.25 usd"]);
    assert_eq!(spends(&frames)[1].model.as_deref(), Some("opus"));
    assert_eq!(spends(&frames)[2].unpaid_tokens, None);
}

#[test]
fn a_sub_agents_reply_counts_with_its_own_model_and_cache_writes() {
    let usage = json!({
        "input_tokens": 10,
        "cache_creation_input_tokens": 500,
        "cache_creation": {"ephemeral_1h_input_tokens": 300},
    });
    let message = json!({"id": "m2", "model": "haiku", "usage": usage});
    let frame = json!({"type": "assistant", "parent_tool_use_id": "t1", "message": message});

    let [spent] = spends(&[frame]).try_into().unwrap();

    let writes = CacheWrites {
        five_minutes: 200,
        one_hour: 300,
    };
    assert_eq!(spent.model.as_deref(), Some("haiku"));
    assert_eq!(spent.amount, Amount::whole(510));
    assert_eq!(spent.tokens.unwrap().cache_writes, writes);
}

#[test]
fn each_result_reports_what_the_running_total_has_gained() {
    let frames = [
        reply("m1"),
        result_after(1),
        reply("m2"),
        reply("m3"),
        result_after(3),
    ];

    let expected = [
        "1001 tokens",
        "49 tokens",
        "0.25 usd",
        "1001 tokens",
        "1001 tokens",
        "98 tokens",
        "0.5 usd",
    ];
    assert_eq!(amounts(&frames), expected);
}

#[test]
fn a_result_of_no_dollars_does_not_pay_for_tokens() {
    assert_eq!(amounts(&[reply("m1"), result_after(0)]), ["1001 tokens"]);
}

#[test]
fn a_reply_that_was_cut_off_is_still_to_be_paid_for() {
    let frames = [
        stream_start("m1"),
        stream_end(),
        stream_start("m2"),
        result_after(1),
    ];

    let dollars = spends(&frames).pop().unwrap();

    assert_eq!(dollars.unpaid_tokens.unwrap().total(), 1_001);
    assert_eq!(dollars.model.as_deref(), Some("opus"));
}

#[test]
fn dollars_for_a_model_that_claude_does_not_know_are_a_guess() {
    let mut result = result_after(1);
    result["modelUsage"]["opus"]["costBasis"] = "unknown".into();

    assert!(spends(&[result]).pop().unwrap().estimated);
}
