//! What a session's log on disk shows of a prompt. Nothing else tells a waiting hook that the
//! terminal has answered.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::model::packed;
use crate::protocol::json::Loose;

/// Returns the logs that may tell of a frame's call: the session's, and a sub-agent's own.
pub fn paths(frame: &Value) -> Vec<PathBuf> {
    let Some(session) = frame["transcript_path"].non_empty_text() else {
        return Vec::new();
    };

    let mut paths = vec![PathBuf::from(&session)];

    if let Some(thread) = frame["agent_id"].non_empty_text() {
        let folder = Path::new(&session).with_extension("");

        paths.push(folder.join(format!("subagents/agent-{thread}.jsonl")));
    }

    paths
}

/// Whether a line of a log shows that the call with this id has started, ended or been refused.
pub fn shows_decided(line: &[u8], call_id: &str) -> bool {
    let Ok(record) = packed::parse(&String::from_utf8_lossy(line)) else {
        return false;
    };

    let is_its_result = |it: &Value| it["type"] == "tool_result" && it["tool_use_id"] == call_id;

    match record["type"].text() {
        "call-started" => record["toolUseId"] == call_id,
        "user" => record["message"]["content"]
            .items()
            .iter()
            .any(is_its_result),
        _ => false,
    }
}
