//! Short ways to write what tests are full of.

use serde_json::Value;

use crate::engine::Batch;
use crate::model::{CauseCode, Protocol, Span};
use crate::protocol::{Conversation, Setup};

/// The faults of an agent that has none. A bare `[]` would leave its type open.
pub const NO_FAULTS: [CauseCode; 0] = [];

pub fn hours(count: i64) -> Span {
    Span::hours(count)
}

pub fn minutes(count: i64) -> Span {
    Span::minutes(count)
}

pub fn seconds(count: i64) -> Span {
    Span::seconds(count)
}

/// Reads values as lines of the native protocol. One that is no valid event fails the test.
pub fn events(values: &[Value]) -> Batch {
    let mut conversation = Conversation::new(Protocol::Native, Setup::default());

    for value in values {
        conversation.event_line(value.to_string().as_bytes());
    }
    assert_eq!(conversation.out.skipped, []);

    Batch {
        events: conversation.out.events,
        ..Batch::default()
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in: {text}");
}
