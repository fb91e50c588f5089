//! The pieces of streamed texts, where their events hold them.

use std::collections::HashMap;

use serde_json::Value;

use super::{Streamed, Voice, names, read_streamed};
use crate::model::{Event, Object};

/// Returns each text that these events stream, as its pieces in order.
pub fn streamed_texts(events: &mut [Event]) -> Vec<Vec<&mut String>> {
    let mut texts: HashMap<_, Vec<&mut String>> = HashMap::new();

    for event in events {
        let Some(Streamed::Text(voice, text)) = read_streamed(event) else {
            continue;
        };

        if let Some(piece) = piece_in(&mut event.extra, &text) {
            let speaker = (&event.agent, &event.thread, voice == Voice::Speech);

            texts.entry(speaker).or_default().push(piece);
        }
    }

    texts.into_values().collect()
}

/// Returns the field from which `text` was read.
fn piece_in<'a>(fields: &'a mut Object, text: &str) -> Option<&'a mut String> {
    let mut named = fields
        .iter_mut()
        .filter(|(name, _)| names::TEXT.contains(&name.as_str()));

    named.find_map(|(_, value)| piece_of(value, text))
}

fn piece_of<'a>(value: &'a mut Value, text: &str) -> Option<&'a mut String> {
    match value {
        Value::String(piece) if piece == text => Some(piece),
        Value::Object(fields) => piece_in(fields, text),
        Value::Array(parts) => parts.iter_mut().find_map(|part| piece_of(part, text)),
        Value::String(_) | Value::Null | Value::Bool(_) | Value::Number(_) => None,
    }
}
