//! Small logs in the formats of the agent programs.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

/// Returns a log's text.
pub fn log_of(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// A session of Claude Code in /shop.
pub struct ClaudeSession(pub &'static str);

impl ClaudeSession {
    /// Where its log is, in a home.
    pub fn path(&self) -> String {
        format!(".claude/projects/-shop/{}.jsonl", self.0)
    }

    pub fn prompt(&self, text: &str, at: DateTime<Utc>) -> Value {
        self.record("user", json!({"content": text}), at)
    }

    /// A reply that ends its turn. It uses 1,100 tokens, which cost $0.0045. Its time is also its id.
    pub fn answer(&self, text: &str, at: DateTime<Utc>) -> Value {
        self.reply(json!({"type": "text", "text": text}), "end_turn", at)
    }

    /// The same for a reply that runs a command.
    pub fn call(&self, command: &str, at: DateTime<Utc>) -> Value {
        let block =
            json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});

        self.reply(block, "tool_use", at)
    }

    pub fn result(&self, output: &str, at: DateTime<Utc>) -> Value {
        let block = json!({"type": "tool_result", "tool_use_id": "t", "content": output});

        self.record("user", json!({"content": [block]}), at)
    }

    fn reply(&self, block: Value, stop_reason: &str, at: DateTime<Utc>) -> Value {
        let message = json!({
            "id": at.to_rfc3339(),
            "model": "claude-sonnet-4-5",
            "content": [block],
            "stop_reason": stop_reason,
            "usage": {"input_tokens": 1000, "output_tokens": 100},
        });

        self.record("assistant", message, at)
    }

    fn record(&self, kind: &str, message: Value, at: DateTime<Utc>) -> Value {
        json!({"type": kind, "sessionId": self.0, "cwd": "/shop", "timestamp": at, "message": message})
    }
}
