//! A message that holds several events: as lines, or as one array.

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::framer::Frame;
use super::json_layout::ArrayFraming;
use crate::model::{loose_json, packed};

/// Frames are given about this many bytes at a time, as from a pipe. Their events take far more than their text.
const PORTION_BYTES: usize = 64 << 10;

/// Turns messages into frames.
pub struct MessageSplitter {
    arrays: ArrayFraming,
    /// The objects of the latest message, one to a line.
    lines: String,
    /// How many bytes of those have been given.
    given: usize,
}

impl MessageSplitter {
    pub fn new(arrays: ArrayFraming) -> Self {
        Self {
            arrays,
            lines: String::new(),
            given: 0,
        }
    }

    /// Gives `each` the first objects of a message that has several. Any other message is one frame.
    pub fn split(&mut self, message: Frame<'_>, each: &mut impl FnMut(Frame<'_>)) {
        let Some(lines) = lines_in(&message, self.arrays) else {
            return each(message);
        };

        self.lines = lines;
        self.give_more(each);
    }

    /// Whether [`Self::give_more`] has to come before the next message.
    pub fn has_more(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Gives `each` the next objects of the latest message.
    pub fn give_more(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        let start = self.given;

        for line in self.lines[start..].lines() {
            each(Frame::Whole(line.as_bytes()));
            self.given += line.len() + "\n".len();

            if self.given - start >= PORTION_BYTES {
                break;
            }
        }

        if self.given == self.lines.len() {
            self.lines = String::new();
            self.given = 0;
        }
    }
}

/// Returns a line for each object of a message, if it is made of objects.
fn lines_in(message: &Frame<'_>, arrays: ArrayFraming) -> Option<String> {
    let Frame::Whole(bytes) = message else {
        return None;
    };
    let text = str::from_utf8(bytes).ok()?.trim();

    if text.starts_with('[') && matches!(arrays, ArrayFraming::EachItem) {
        let text = loose_json::to_standard(text);

        return lines_of(packed::item_texts(serde_json::from_str(&text).ok()?).map(Some));
    }
    if !text.contains('\n') {
        return None;
    }

    let text = loose_json::to_standard(text);

    lines_of(Deserializer::from_str(&text).into_iter().map(Result::ok))
}

fn lines_of<'a>(values: impl Iterator<Item = Option<&'a RawValue>>) -> Option<String> {
    let mut lines = String::new();

    for value in values {
        let json = value?.get();
        if !json.starts_with('{') {
            return None;
        }

        lines.push_str(&packed::compact(json));
        lines.push('\n');
    }

    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the frames of each portion.
    fn portions(message: &str, arrays: ArrayFraming) -> Vec<Vec<String>> {
        let mut splitter = MessageSplitter::new(arrays);
        let mut portions = Vec::new();

        while portions.is_empty() || splitter.has_more() {
            let mut frames = Vec::new();
            let mut each = |frame: Frame<'_>| {
                let (Frame::Whole(bytes) | Frame::Oversized(bytes)) = frame;
                frames.push(String::from_utf8_lossy(bytes).into_owned());
            };

            if splitter.has_more() {
                splitter.give_more(&mut each);
            } else {
                splitter.split(Frame::Whole(message.as_bytes()), &mut each);
            }

            portions.push(frames);
        }

        portions
    }

    fn frames(message: &str, arrays: ArrayFraming) -> Vec<String> {
        portions(message, arrays).concat()
    }

    #[test]
    fn a_long_message_is_given_in_portions_and_in_order() {
        let objects: Vec<String> = (0..20_000).map(|it| format!("{{\"n\":{it}}}")).collect();

        let portions = portions(&format!("[{}]", objects.join(",")), ArrayFraming::EachItem);

        assert_eq!(portions.len(), 4);
        assert_eq!(portions.concat(), objects);
    }

    #[test]
    fn lines_and_the_items_of_an_array_are_frames() {
        for message in ["{\"a\":1}\r\n{\n\"b\":2}\n", r#"[{"a":1}, {"b":2}]"#] {
            assert_eq!(
                frames(message, ArrayFraming::EachItem),
                [r#"{"a":1}"#, r#"{"b":2}"#]
            );
        }
    }

    #[test]
    fn any_other_message_stays_whole() {
        for message in ["[1, 2]", "two\nlines", "{\"a\":1}\n{\"cut"] {
            assert_eq!(frames(message, ArrayFraming::EachItem), [message]);
        }
    }

    #[test]
    fn a_filter_gets_an_array_whole() {
        assert_eq!(frames("[{}, {}]", ArrayFraming::Whole), ["[{}, {}]"]);
    }
}
