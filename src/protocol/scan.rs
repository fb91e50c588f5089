//! A scanner's output: findings as JSON lines or as one array.

use serde_json::Value;

use super::fields;
use crate::model::{Event, FACT_PREFIX, Problem};

/// All or nothing, since a finding that is missing from a scan counts as resolved.
pub fn scan(output: &str) -> Result<Vec<Event>, Problem> {
    let mut events = Vec::new();
    for value in serde_json::Deserializer::from_str(output).into_iter::<Value>() {
        let value = value.map_err(|error| {
            Problem::new(format!(
                "its output is not JSON ({error}); send logs to stderr"
            ))
        })?;
        for item in if let Value::Array(items) = value {
            items
        } else {
            vec![value]
        } {
            events.push(event(item).map_err(|why| {
                why.within(format_args!("entry {} of its output", events.len() + 1))
            })?);
        }
    }
    Ok(events)
}

fn event(item: Value) -> Result<Event, Problem> {
    let Value::Object(mut frame) = item else {
        return Err(Problem::new("it is not a JSON object"));
    };
    let kind = fields::unwrap(&mut frame).unwrap_or("finding".into());
    match kind.as_str() {
        "finding" | "metric" | "spend" | "budget" | "message" | "heartbeat" | "result" => {
            fields::event(&kind, frame)
        }
        _ if kind.starts_with(FACT_PREFIX) || !frame.contains_key("id") => {
            Err(Problem::new(format!("a scanner cannot send `{kind}`")))
        }
        // Here `type` is the scanner's own word for the kind of finding.
        _ => fields::event("finding", frame),
    }
}
