//! Valid output of every protocol, for the fuzzer to damage.

use serde_json::Value;

use crate::model::Protocol;
use crate::testing::recordings::recordings;

/// One of each kind of native event, and two facts.
const NATIVE: &str = r#"{"type":"pause","resume_token":1,"message":"m","options":["a"],"input":{"command":"rm -rf /"},"expires_in":5,"ts":1768471200}
{"type":"step","tool":"t","input":"took 5 ms at 10:00:01","output":"0x7f3a9c0010","ok":true,"event_id":"a"}
{"type":"metric","name":"m","value":3,"goal":9,"better":"down","ts":"2026-01-15T11:00:00Z"}
{"type":"metric","name":"n","add":1,"agent":"b"}
{"type":"finding","id":"f","action":"fix","cost":6,"budget":"b","moves":"m","state":"done","priority":2}
{"type":"spend","amount":0.5,"unit":"usd","tokens":{"input":1}}
{"type":"budget","name":"b","limit":4,"used":1,"window":"hour","resets_at":1768481200}
{"type":"stderr","text":"\u001b[31mx","source":"s"}
{"type":"dogwatch.run_started","run":1,"finding":"f","reserved":{}}
{"type":"dogwatch.away","since":"2026-01-15T10:30:00Z"}
{"type":"result","ok":false,"retry_after":5,"summary":"resets 3pm (Europe/Paris)"}"#;

/// A turn in the usual vocabulary, with times that have no zone.
const STREAMED: &str = r#"{"event_type":"token","data":{"content":"I will "},"ts":"2026-10-25 02:30:00"}
{"type":"thinking","delta":{"text":"Hm"},"timestamp":"2026-10-25T02:10:00.5"}
{"type":"step","data":{"event_type":"tool_call","data":{"id":"c1","tool_name":"shell","arguments":{"command":"bash -lc 'pytest -x'"}}}}
{"type":"autonomy_paused","resume_token":"p","tool":"edit","input":{"file_path":"a.py","old_string":"a","new_string":"b"},"expires_at":"2026-10-25 03:00"}
{"type":"tool_result","id":"c1","tool_name":"shell","result":"1 failed in 0.31s at 10:00:01, pid 4242","is_error":true}
{"type":"tool","name":"todo_write","input":{"todos":[{"content":"Mend it","status":"in_progress"}]},"status":"completed"}
{"type":"error","error":{"message":"429 rate limit; try again in 20s"},"ts":"2026-10-25"}
{"type":"final_answer","content":"Fixed. **Shall I push?**","total_tokens":4312}
{"type":"done"}"#;

/// About half as many as there are recordings, so that half of all rounds are native or streamed.
const NATIVE_COPIES: usize = 30;

/// What an agent wrote in one conversation.
#[derive(Clone)]
pub struct SampleLog {
    pub protocol: Protocol,
    pub frames: Vec<Value>,
}

pub fn sample_logs() -> Vec<SampleLog> {
    let folders = [
        ("claude", Protocol::Claude),
        ("codex-app-server", Protocol::Codex),
        ("codex-exec", Protocol::CodexExec),
        ("gemini-acp", Protocol::Acp),
        ("pi-rpc", Protocol::Pi),
        ("ag-ui", Protocol::AgUi),
        ("claude-hooks", Protocol::Claude),
    ];
    let mut logs = Vec::new();

    for (folder, protocol) in folders {
        for recording in recordings(folder) {
            logs.push(SampleLog::parse(protocol, &recording.text));
        }
    }

    for text in [NATIVE, STREAMED] {
        let native = SampleLog::parse(Protocol::Native, text);
        logs.extend(vec![native; NATIVE_COPIES]);
    }

    logs
}

impl SampleLog {
    fn parse(protocol: Protocol, text: &str) -> Self {
        Self {
            protocol,
            frames: text.lines().filter_map(agent_frame).collect(),
        }
    }
}

/// The agent's frame in a line of a stdio recording, of an event stream or of plain JSON lines.
fn agent_frame(line: &str) -> Option<Value> {
    let entry: Value = serde_json::from_str(line.trim_start_matches("data:")).ok()?;

    if entry["dir"] == "in" {
        return None;
    }

    Some(entry.get("msg").unwrap_or(&entry).clone())
}
