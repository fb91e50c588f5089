//! The fields of an event that can be long, for the console to show whole.

use serde_json::Value;

use super::changes;
use crate::api::ActivityPart;
use crate::model::{Body, Event, Fact, RunOutcome, packed};

/// The fields that are shown, in this order, by the names that they have in the log.
const SHOWN: &[&str] = &[
    "text", "detail", "input", "output", "summary", "why", "note", "frame",
];

/// Each such field's name and text. A field that we do not know counts like one that we do.
pub fn of(event: &Event) -> Vec<ActivityPart> {
    if let Body::Fact(fact) = &event.body
        && let Fact::Changed { files, details, .. } = &**fact
    {
        return changes::parts(files, details);
    }

    let known = packed::value_of(&event.body);
    let mut parts = Vec::new();

    for &name in SHOWN {
        let text = match event.extra.get(name).or(known.get(name)) {
            None | Some(Value::Null) => continue,
            Some(Value::String(text)) => text.clone(),
            Some(other) => packed::pretty(other),
        };

        parts.push(ActivityPart {
            name: name.to_owned(),
            text,
        });
    }

    parts
}

/// The reason why a run did not succeed.
pub fn of_run_end(fact: &Fact) -> Vec<ActivityPart> {
    let Fact::RunEnded {
        summary: Some(summary),
        failed,
        outcome,
        ..
    } = fact
    else {
        return Vec::new();
    };

    if *failed || matches!(outcome, Some(RunOutcome::Deferred | RunOutcome::Blocked)) {
        vec![part("summary", summary)]
    } else {
        Vec::new()
    }
}

pub fn part(name: &str, text: &str) -> ActivityPart {
    ActivityPart {
        name: name.to_owned(),
        text: text.to_owned(),
    }
}
