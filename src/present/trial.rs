//! What `doctor` says came out of a file that it has tried.

use std::collections::BTreeMap;
use std::path::Path;

use crate::model::{Body, DocumentEntry, Event, packed, words};
use crate::protocol;

/// How much of the first event is quoted.
const QUOTED_BYTES: usize = 200;

/// Says how many events of each type a file gave, and quotes the first.
pub fn describe_trial(agent: &str, path: &Path, entries: &[DocumentEntry]) -> String {
    let lead = format!("{agent}: {} gave", path.display());

    let events: Vec<&Event> = entries.iter().flat_map(|entry| &entry.events).collect();
    let Some(first) = events.first() else {
        return format!("{lead} no events.");
    };

    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for event in &events {
        *counts.entry(noun_for(event)).or_default() += 1;
    }

    let counted = counts.iter().map(|(noun, count)| words::count(count, noun));
    let counted = counted.collect::<Vec<_>>().join(", ");

    let quoted = serde_json::to_string(&first.body).unwrap_or_default();
    let quoted = words::line(&quoted, QUOTED_BYTES);

    format!("{lead} {counted}. The first is {quoted}")
}

fn noun_for(event: &Event) -> String {
    let fields = packed::value_of(&event.body);
    let kind = fields["type"].as_str().unwrap_or_default();

    if matches!(event.body, Body::Other { .. }) && protocol::read_streamed(event).is_none() {
        format!("unknown `{kind}` event")
    } else {
        format!("{kind} event")
    }
}
