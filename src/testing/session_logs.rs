//! Records of the agent programs' own logs. Every reply reads 1,000 fresh tokens and 200 cached.

use serde_json::{Value, json};

use crate::protocol::SessionStore;

pub const NOON: &str = "2026-03-01T12:00:00.000Z";

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Returns a log of the session `s`, with one reply of 50 tokens.
pub fn short_log(store: SessionStore) -> Vec<Value> {
    match store {
        SessionStore::Claude => vec![claude_prompt("s", "/app"), claude_reply("m", NOON, 50)],
        SessionStore::Codex => vec![codex_meta("s", None), codex_turn(), codex_count(1, NOON)],
        SessionStore::Gemini => vec![gemini_header(), gemini_reply("m", 50)],
        SessionStore::Pi => vec![pi_header(), pi_reply("e", NOON, 0.25)],
    }
}

pub fn claude_prompt(session: &str, cwd: &str) -> Value {
    json!({
        "parentUuid": null, "isSidechain": false, "type": "user", "sessionId": session, "cwd": cwd,
        "timestamp": NOON, "message": {"role": "user", "content": "Go"},
    })
}

pub fn claude_reply(id: &str, at: &str, output: u64) -> Value {
    let usage =
        json!({"input_tokens": 1000, "cache_read_input_tokens": 200, "output_tokens": output});

    json!({
        "type": "assistant", "timestamp": at,
        "message": {"id": id, "model": "claude-opus-4-7", "usage": usage},
    })
}

pub fn codex_meta(id: &str, forked_from: Option<&str>) -> Value {
    json!({
        "timestamp": NOON, "type": "session_meta",
        "payload": {"id": id, "forked_from_id": forked_from, "cwd": "/app", "source": "cli"},
    })
}

pub fn codex_turn() -> Value {
    json!({"timestamp": NOON, "type": "turn_context", "payload": {"model": "gpt-5.4"}})
}

/// Returns the running total after so many replies.
pub fn codex_count(replies: u64, at: &str) -> Value {
    let info =
        json!({"total_token_usage": codex_usage(replies), "last_token_usage": codex_usage(1)});

    json!({"timestamp": at, "type": "event_msg", "payload": {"type": "token_count", "info": info}})
}

pub fn codex_usage_record(response: &str) -> Value {
    json!({
        "timestamp": NOON, "type": "token_usage_record",
        "payload": {"response_id": response, "model": "gpt-5.4", "usage": codex_usage(1)},
    })
}

fn codex_usage(replies: u64) -> Value {
    json!({
        "input_tokens": 1200 * replies, "cached_input_tokens": 200 * replies, "output_tokens": 50 * replies,
    })
}

pub fn gemini_header() -> Value {
    json!({"sessionId": "s", "projectHash": "7c93", "startTime": NOON, "kind": "main"})
}

/// Ten tokens of the output are thoughts.
pub fn gemini_reply(id: &str, output: u64) -> Value {
    json!({
        "id": id, "timestamp": NOON, "type": "gemini", "model": "gemini-2.5-pro",
        "tokens": {"input": 1200, "cached": 200, "output": output - 10, "thoughts": 10},
    })
}

pub fn pi_header() -> Value {
    json!({"type": "session", "id": "s", "timestamp": NOON, "cwd": "/app"})
}

pub fn pi_reply(id: &str, at: &str, dollars: f64) -> Value {
    let usage = json!({"input": 1000, "cacheRead": 200, "output": 50, "cost": {"total": dollars}});

    json!({
        "type": "message", "id": id, "timestamp": at,
        "message": {"role": "assistant", "model": "home-made", "usage": usage},
    })
}
