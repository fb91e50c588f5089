//! Reads dogwatch's own log back.

use serde::Deserialize;

use super::envelope::open_envelope;
use super::native_event;
use crate::model::{Body, Event, FACT_PREFIX, Fact, Object, packed};

/// Returns the event that one stored log line holds, as a replay would read it.
///
/// A fact that this version does not know is a [`Body::Other`]. A line that is not a valid event
/// gives `None`.
pub fn read_logged(json: &str) -> Option<Event> {
    let mut frame = packed::parse_logged(json)?;
    let kind = open_envelope(&mut frame)?;

    if kind.starts_with(FACT_PREFIX) {
        read_fact(&kind, frame)
    } else {
        native_event::read(&kind, frame).ok()
    }
}

/// Reads a line that the supervisor wrote. Its type, `kind`, has been taken out of `frame`.
pub(super) fn read_fact(kind: &str, mut frame: Object) -> Option<Event> {
    frame.insert("type".into(), kind.into());

    let fact = Fact::deserialize(&frame);
    let mut event = native_event::read(kind, frame).ok()?;

    // A fact from a later version stays an unknown event.
    if let Ok(fact) = fact {
        event.body = Body::Fact(Box::new(fact));
        event.extra = Object::new();
    }

    Some(event)
}
