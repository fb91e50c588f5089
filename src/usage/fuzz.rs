//! The fuzz target for the logs that `usage` reads, from their bytes to its rows.

use serde_json::json;

use super::tests::LogHome;
use crate::protocol::{SessionStore, recognise_session_log};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};
use crate::testing::session_logs::{codex_usage_record, gemini_header, short_log};

#[test]
fn any_logs_give_the_same_rows_from_the_index_as_from_their_files() {
    let home = LogHome::new();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let store = *mutator.pick(SessionStore::ALL);
        let mut records = short_log(store);
        records.push(codex_usage_record("r"));

        let mut document = gemini_header();
        document["messages"] = json!(records);

        let log = mutator.damage_log(&records);
        recognise_session_log(&log);

        let name = match store {
            SessionStore::Claude => ".claude/projects/app/s.jsonl",
            SessionStore::Codex => ".codex/sessions/s.jsonl",
            SessionStore::Gemini => ".gemini/tmp/app/chats/s.jsonl",
            SessionStore::Pi => ".pi/agent/sessions/s.jsonl",
        };
        home.write(name, log);
        home.write(
            ".gemini/tmp/app/chats/session-s.json",
            mutator.damage_log(&[document]),
        );

        assert_eq!(home.rows(), home.rows());
    });
}
