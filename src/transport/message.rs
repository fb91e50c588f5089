//! A message that holds several events: as lines, or as one array.

use serde_json::Deserializer;

use super::framer::Frame;
use super::json_layout::ArrayFraming;
use crate::model::{Object, loose_json};

/// Gives `each` the objects of a message that has several. Any other message is one frame.
pub fn split_message(message: Frame<'_>, arrays: ArrayFraming, each: &mut impl FnMut(Frame<'_>)) {
    let Some(objects) = objects_in(&message, arrays) else {
        return each(message);
    };

    for object in objects {
        let line = serde_json::Value::Object(object).to_string();

        each(Frame::Whole(line.as_bytes()));
    }
}

fn objects_in(message: &Frame<'_>, arrays: ArrayFraming) -> Option<Vec<Object>> {
    let Frame::Whole(bytes) = message else {
        return None;
    };
    let text = str::from_utf8(bytes).ok()?.trim();

    if text.starts_with('[') && matches!(arrays, ArrayFraming::EachItem) {
        return loose_json::parse(text).ok();
    }
    if !text.contains('\n') {
        return None;
    }

    let text = loose_json::to_standard(text);
    let objects = Deserializer::from_str(&text).into_iter();

    objects.collect::<Result<_, _>>().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(message: &str, arrays: ArrayFraming) -> Vec<String> {
        let mut frames = Vec::new();

        split_message(Frame::Whole(message.as_bytes()), arrays, &mut |frame| {
            let (Frame::Whole(bytes) | Frame::Oversized(bytes)) = frame;
            frames.push(String::from_utf8_lossy(bytes).into_owned());
        });

        frames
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
