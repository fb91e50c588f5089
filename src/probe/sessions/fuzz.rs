//! The fuzz target for the logs in which agent programs keep their sessions.

use std::fs;

use serde_json::json;

use super::log::SessionLog;
use crate::protocol::SessionStore;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

const STORES: [SessionStore; 4] = [
    SessionStore::Claude,
    SessionStore::Codex,
    SessionStore::Gemini,
    SessionStore::Pi,
];

#[test]
fn any_session_log_gives_a_message_that_is_not_blank_or_none() {
    let at = "2026-01-15T10:00:00Z";
    let reply = json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}]});
    let records = [
        json!({"id": "s", "sessionId": "s", "timestamp": at, "startTime": at}),
        json!({"message": reply}),
        json!({"payload": reply}),
        json!({"type": "gemini", "content": "Done."}),
    ];

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session.jsonl");

    for_each_round(QUICK_ROUNDS, |mutator| {
        fs::write(&path, mutator.damage_log(&records)).unwrap();
        let log = SessionLog::at(path.clone(), *mutator.pick(&STORES)).unwrap();

        log.header();
        if let Some(message) = log.last_message() {
            assert_ne!(message.trim(), "");
        }
    });
}
