//! A scanner's output: findings as JSON lines or as one array.

use serde_json::Value;

use super::fields;
use crate::model::{Event, FACT_PREFIX};

/// All or nothing, since a finding that is missing from a scan counts as resolved.
pub fn scan(output: &str) -> Result<Vec<Event>, String> {
    let mut events = Vec::new();
    for value in serde_json::Deserializer::from_str(output).into_iter::<Value>() {
        let value = value
            .map_err(|error| format!("its output is not JSON ({error}); send logs to stderr"))?;
        for item in if let Value::Array(items) = value {
            items
        } else {
            vec![value]
        } {
            events.push(
                event(item)
                    .map_err(|why| format!("entry {} of its output: {why}", events.len() + 1))?,
            );
        }
    }
    Ok(events)
}

fn event(item: Value) -> Result<Event, String> {
    let Value::Object(mut frame) = item else {
        return Err("it is not a JSON object".into());
    };
    let kind = fields::unwrap(&mut frame).unwrap_or("finding".into());
    match kind.as_str() {
        "finding" | "metric" | "spend" | "budget" | "message" | "heartbeat" | "result" => {
            fields::event(&kind, frame)
        }
        _ if kind.starts_with(FACT_PREFIX) || !frame.contains_key("id") => {
            Err(format!("a scanner cannot send `{kind}`"))
        }
        // Here `type` is the scanner's own word for the kind of finding.
        _ => fields::event("finding", frame),
    }
}
