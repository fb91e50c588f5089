//! Reads the commonest line in one pass: a native event with its `type` at the top, and no envelope.
//!
//! Making a `Value` of such a line, only to take that apart again, would double the cost of reading it.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::Value;

use super::envelope;
use super::fields::Fields;

/// A longer line may have so many values that they must be packed.
const LONGEST_LINE: usize = 16 << 10;

/// Each name is compared with those before it, so there may not be many.
const MOST_FIELDS: usize = 16;

pub struct PlainEvent<'a> {
    pub kind: &'a str,
    pub fields: Fields<'a>,
}

impl<'a> PlainEvent<'a> {
    /// Returns `None` for any other line, which is then to be read in full.
    pub fn parse(line: &'a str) -> Option<Self> {
        if line.len() > LONGEST_LINE {
            return None;
        }

        let mut json = serde_json::Deserializer::from_str(line);
        let event = json.deserialize_map(PlainEventVisitor).ok()?;
        json.end().ok()?;

        Some(event)
    }
}

struct PlainEventVisitor;

impl<'a> Visitor<'a> for PlainEventVisitor {
    type Value = PlainEvent<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an event with no envelope")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut kind = None;
        let mut fields: Vec<(Cow<str>, Value)> = Vec::with_capacity(MOST_FIELDS / 2);

        while let Some(name) = map.next_key::<&str>()? {
            let is_repeat = fields.iter().any(|(known, _)| known == name);

            if is_repeat || envelope::is_envelope_field(name) || fields.len() == MOST_FIELDS {
                return Err(A::Error::custom("it is not plain"));
            }

            if name == "type" {
                kind = Some(map.next_value()?);
            } else {
                fields.push((name.into(), map.next_value()?));
            }
        }

        Ok(PlainEvent {
            kind: kind.ok_or_else(|| A::Error::missing_field("type"))?,
            fields: Fields::listed(fields),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::packed;
    use crate::protocol::native_event;
    use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};

    const LINES: [&str; 5] = [
        r#"{"type":"step","tool":"read","input":{"path":"a"},"output":"ok","event_id":"1"}"#,
        r#"{"ts":"2026-01-01T00:00:00Z","agent":"a","type":"metric","name":"n","value":2,"x":null}"#,
        r#"{"type":"message","type":"pause","resume_token":1,"message":"Go?","seq":3}"#,
        r#"{"type":"step","event":"token","tool":null,"note":1,"note":2}"#,
        r#"{"type":"step","data":{"type":"message"},"event_type":"spend","sse_event":"token"}"#,
    ];

    #[test]
    fn an_event_with_no_envelope_is_plain() {
        let kinds = LINES.map(|line| PlainEvent::parse(line).map(|event| event.kind));

        assert_eq!(
            kinds,
            [Some("step"), Some("metric"), Some("pause"), None, None]
        );
    }

    #[test]
    fn a_plain_event_is_what_reading_its_line_in_full_would_give() {
        for_each_round(QUICK_ROUNDS, |mutator| {
            let line = mutator.maybe_damage_one_of(&LINES);
            let Some(plain) = PlainEvent::parse(&line) else {
                return;
            };

            let mut frame = packed::parse_object(&line).unwrap();
            let kind = envelope::open_envelope(&mut frame).unwrap();

            assert_eq!(plain.kind, kind, "{line}");
            assert_eq!(
                native_event::read_fields(plain.kind, plain.fields),
                native_event::read(&kind, frame),
                "{line}"
            );
        });
    }
}
