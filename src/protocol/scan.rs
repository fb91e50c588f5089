//! Reads a scanner's output: findings as JSON lines, or as one array.

use serde_json::Value;

use super::envelope::open_envelope;
use super::native_event;
use crate::model::{Event, FACT_PREFIX, Fact, Object, Problem, limits, loose_json, packed, words};

/// The types of event that a scanner may send.
const SCANNER_EVENTS: &[&str] = &[
    "finding",
    "metric",
    "spend",
    "budget",
    "message",
    "heartbeat",
    "result",
];

/// Returns every event in a scanner's output, or else the first problem.
///
/// It is all or nothing, since a finding that is missing from a scan counts as resolved. Only a
/// figure that is not finite costs no more than its own event, which becomes a [`Fact::Skipped`].
/// One more of those stands for whatever comes after [`limits::SCAN_ENTRIES`].
pub fn scan(output: &str) -> Result<Vec<Event>, Problem> {
    let mut events = Vec::new();
    let output = loose_json::to_standard(output);

    for value in packed::parse_each(&output) {
        let list = match value {
            Ok(list @ Value::Array(_)) => list,
            Ok(entry) => Value::Array(vec![entry]),
            Err(error) => {
                let what = format!("its output is not JSON ({error}); send logs to stderr");

                return Err(Problem::new(what));
            }
        };

        for entry in packed::items(&list) {
            if events.len() == limits::SCAN_ENTRIES {
                events.push(rest_left_out());
                return Ok(events);
            }

            let number = events.len() + 1;
            let mut event = read_entry(entry.into_owned())
                .map_err(|problem| problem.within(format_args!("entry {number} of its output")))?;

            event.shrink();
            events.push(event);
        }
    }

    Ok(events)
}

fn rest_left_out() -> Event {
    let most = words::count(limits::SCAN_ENTRIES, "event");
    let why = format!("a scan was read only as far as {most}, and so resolves nothing");

    Fact::Skipped { why }.into()
}

fn read_entry(entry: Value) -> Result<Event, Problem> {
    let Value::Object(mut frame) = entry else {
        return Err(Problem::new("it is not a JSON object"));
    };

    let Some(kind) = open_envelope(&mut frame) else {
        return native_event::read("finding", frame);
    };

    if matches!(kind.as_str(), "metric" | "spend" | "budget") && has_non_finite(&frame) {
        let skipped = |problem: Problem| Fact::Skipped {
            why: problem.to_string(),
        };

        return Ok(native_event::read(&kind, frame).unwrap_or_else(|it| skipped(it).into()));
    }

    if SCANNER_EVENTS.contains(&kind.as_str()) {
        return native_event::read(&kind, frame);
    }

    if kind.starts_with(FACT_PREFIX) || !frame.contains_key("id") {
        return Err(Problem::new(format!("a scanner cannot send `{kind}`")));
    }

    // Here `type` is the scanner's own word for the kind of finding.
    native_event::read("finding", frame)
}

fn has_non_finite(frame: &Object) -> bool {
    frame.values().any(loose_json::is_non_finite)
}
