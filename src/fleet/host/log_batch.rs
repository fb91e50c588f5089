//! Packs lines of the log into one message.

use serde_json::{Value, json};

use crate::model::{lenient, packed, words};
use crate::store::LogLine;

/// The type of the events that are sent only to someone who looks.
const STDERR: &str = "stderr";
/// A line without this is no such event, and need not be parsed.
const STDERR_FIELD: &str = r#""type":"stderr""#;
/// A stand-in keeps this many bytes of an event's type, which is the agent's to choose.
const TYPE_BYTES: usize = 100;

/// Lines of the log, as JSON Lines.
#[derive(Debug, PartialEq)]
pub struct LogBatch {
    pub payload: String,
    /// The `seq` of its last line.
    pub last_seq: u64,
}

/// Returns as many of the first lines as fit in `limit` bytes, and at least one. None if there are none.
pub fn pack(lines: &[LogLine], limit: usize) -> Option<LogBatch> {
    let mut payload = String::new();
    let mut last_seq = None;

    for line in lines {
        let stand_in = stand_in(line, limit);
        let json = stand_in.as_ref().unwrap_or(&line.json);

        let fits = payload.len() + json.len() < limit;
        if !fits && !payload.is_empty() {
            break;
        }

        payload.push_str(json);
        payload.push('\n');
        last_seq = Some(line.seq);
    }

    last_seq.map(|last_seq| LogBatch { payload, last_seq })
}

/// Returns what is sent in place of a line that fits no message, or of stderr.
fn stand_in(line: &LogLine, limit: usize) -> Option<String> {
    let is_too_long = line.json.len() >= limit;
    if !is_too_long && !line.json.contains(STDERR_FIELD) {
        return None;
    }

    // The field may have been that of an object inside the event.
    let event = Value::from(packed::parse_logged(&line.json).unwrap_or_default());
    if !is_too_long && event["type"] != STDERR {
        return None;
    }

    let stand_in = json!({
        "seq": line.seq,
        "ts": event["ts"],
        "agent": event["agent"],
        "type": words::clip(&lenient::prose(&event["type"]), TYPE_BYTES),
        "truncated": line.json.len(),
    });

    Some(stand_in.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(seq: u64, event: Value) -> LogLine {
        LogLine {
            seq,
            json: event.to_string(),
        }
    }

    fn sent(event: Value, limit: usize) -> Value {
        let batch = pack(&[line(7, event)], limit).unwrap();

        serde_json::from_str(&batch.payload).unwrap()
    }

    #[test]
    fn a_batch_ends_before_the_line_that_does_not_fit() {
        let lines = [1, 2, 3].map(|seq| line(seq, json!({"seq": seq})));

        let batch = pack(&lines, 25).unwrap();

        assert_eq!(batch.payload, "{\"seq\":1}\n{\"seq\":2}\n");
        assert_eq!(batch.last_seq, 2);
    }

    #[test]
    fn stderr_is_sent_without_its_text() {
        let event = json!({"ts": "noon", "agent": "a", "type": "stderr", "text": "private"});

        assert_eq!(
            sent(event, 1_000),
            json!({"seq": 7, "ts": "noon", "agent": "a", "type": "stderr", "truncated": 58})
        );
    }

    #[test]
    fn a_line_that_fits_no_message_is_sent_as_its_length() {
        let event = json!({"type": "message", "text": "x".repeat(1_000)});

        assert_eq!(sent(event, 1_000)["truncated"], 1_028);
    }

    #[test]
    fn an_event_that_only_mentions_stderr_is_sent_whole() {
        let event = json!({"type": "step", "input": {"type": "stderr"}});

        assert_eq!(sent(event.clone(), 1_000), event);
    }
}
