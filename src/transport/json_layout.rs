//! Logs that are JSON, but not one object to a line: an array, or indented objects.

use std::fs::File;
use std::mem;
use std::os::unix::fs::FileExt;

use crate::text::Transcoder;

/// A log's layout shows within this much of its start.
const OPENING_BYTES: usize = 4 << 10;

/// What the frames of an array are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArrayFraming {
    /// Each item is one, as events are read.
    EachItem,
    /// The array is one, as a filter is given it.
    Whole,
}

/// How a log is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
enum JsonLayout {
    Lines,
    Array,
    IndentedObject,
}

impl JsonLayout {
    /// Returns the layout of a log that begins so, or `None` until more has come.
    fn of(opening: &[u8]) -> Option<Self> {
        let mut marks = opening.iter().copied().filter(|byte| !is_blank(*byte));

        let layout = match marks.next()? {
            b'[' => match marks.next()? {
                b']' => Self::Array,
                b'{' if marks.next()? == b'"' => Self::Array,
                _ => Self::Lines,
            },
            b'{' if marks.next()? == b'"' => {
                let mut before_key = opening.iter().take_while(|byte| **byte != b'"');
                let is_indented = before_key.any(|byte| *byte == b'\n');

                if is_indented {
                    Self::IndentedObject
                } else {
                    Self::Lines
                }
            }
            _ => Self::Lines,
        };

        Some(layout)
    }
}

/// Whether a file is one JSON array of objects, whole or still being written, that has no
/// such frames on its lines.
pub fn is_json_array(file: &File, arrays: ArrayFraming) -> bool {
    let opening = read_from(file, 0);
    let opening = Transcoder::default().feed(&opening).into_owned();
    let opening = opening.trim_ascii_start();

    if JsonLayout::of(opening) != Some(JsonLayout::Array) {
        return false;
    }

    // A log of lines may begin with one that is an array.
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    let ending = read_from(file, length.saturating_sub(OPENING_BYTES as u64));
    let is_closed = ending.iter().rfind(|byte| !is_blank(**byte)) == Some(&b']');
    let is_indented = opening.starts_with(b"[\n") || opening.starts_with(b"[\r\n");

    match arrays {
        ArrayFraming::EachItem => is_indented || is_closed,
        ArrayFraming::Whole => is_indented || (is_closed && !ending.contains(&b'\n')),
    }
}

fn read_from(file: &File, position: u64) -> Vec<u8> {
    let mut bytes = vec![0; OPENING_BYTES];
    let count = file.read_at(&mut bytes, position).unwrap_or(0);

    bytes.truncate(count);
    bytes
}

/// Puts each object of a log on a line of its own. A log of lines passes unchanged.
pub(super) struct JsonFlattener {
    arrays: ArrayFraming,
    stage: FlattenerStage,
}

enum FlattenerStage {
    /// The start of the next array or object, until it shows its layout.
    Opening(Vec<u8>),
    Within(OpenValue),
    /// The rest of the log is lines.
    Passing,
}

impl JsonFlattener {
    pub fn new(arrays: ArrayFraming) -> Self {
        Self {
            arrays,
            stage: FlattenerStage::Opening(Vec::new()),
        }
    }

    /// Whether [`Self::feed`] may still change anything.
    pub fn may_flatten(&self) -> bool {
        !matches!(self.stage, FlattenerStage::Passing)
    }

    /// Returns the lines, or parts of lines, that these bytes make.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut lines = Vec::with_capacity(bytes.len());

        for &byte in bytes {
            self.take(byte, &mut lines);
        }

        lines
    }

    /// Returns what was held back because it had not shown its layout.
    pub fn finish(&mut self) -> Vec<u8> {
        match mem::replace(&mut self.stage, FlattenerStage::Passing) {
            FlattenerStage::Opening(held) => held,
            FlattenerStage::Within(_) | FlattenerStage::Passing => Vec::new(),
        }
    }

    fn take(&mut self, byte: u8, lines: &mut Vec<u8>) {
        match &mut self.stage {
            FlattenerStage::Passing => lines.push(byte),
            FlattenerStage::Opening(held) if held.is_empty() && is_blank(byte) => lines.push(byte),
            FlattenerStage::Opening(held) => {
                held.push(byte);

                let layout = if held.len() > OPENING_BYTES {
                    Some(JsonLayout::Lines)
                } else {
                    JsonLayout::of(held)
                };

                if let Some(layout) = layout {
                    let held = mem::take(held);
                    self.begin(layout);
                    lines.extend(self.feed(&held));
                }
            }
            FlattenerStage::Within(value) => {
                // No string has a line break, so this was never JSON.
                if byte == b'\n' && value.quoting != Quoting::Outside {
                    lines.push(byte);
                    self.stage = FlattenerStage::Passing;
                    return;
                }

                value.take(byte, lines);

                if value.depth == 0 {
                    self.stage = FlattenerStage::Opening(Vec::new());
                }
            }
        }
    }

    fn begin(&mut self, layout: JsonLayout) {
        let line_depth = match layout {
            JsonLayout::Lines => {
                self.stage = FlattenerStage::Passing;
                return;
            }
            JsonLayout::Array if self.arrays == ArrayFraming::EachItem => 1,
            JsonLayout::Array | JsonLayout::IndentedObject => 0,
        };

        self.stage = FlattenerStage::Within(OpenValue {
            depth: 0,
            line_depth,
            quoting: Quoting::Outside,
        });
    }
}

/// An array or an object that has begun.
struct OpenValue {
    /// How many brackets are open.
    depth: usize,
    /// How many are open around each thing that is to be a line.
    line_depth: usize,
    quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Outside,
    InString,
    AfterBackslash,
}

impl OpenValue {
    fn take(&mut self, byte: u8, lines: &mut Vec<u8>) {
        if self.quoting != Quoting::Outside {
            self.quoting = match (self.quoting, byte) {
                (Quoting::InString, b'\\') => Quoting::AfterBackslash,
                (Quoting::InString, b'"') => Quoting::Outside,
                (Quoting::InString | Quoting::AfterBackslash | Quoting::Outside, _) => {
                    Quoting::InString
                }
            };

            return lines.push(byte);
        }

        match byte {
            b'[' | b'{' => {
                if self.depth >= self.line_depth {
                    lines.push(byte);
                }
                self.depth += 1;
            }
            b']' | b'}' => {
                self.depth = self.depth.saturating_sub(1);

                if self.depth >= self.line_depth {
                    lines.push(byte);
                }
                if self.depth <= self.line_depth {
                    lines.push(b'\n');
                }
            }
            b',' if self.depth == self.line_depth => lines.push(b'\n'),
            b'"' => {
                self.quoting = Quoting::InString;
                lines.push(byte);
            }
            _ if is_blank(byte) && self.depth <= self.line_depth => {}
            _ if is_blank(byte) => lines.push(b' '),
            _ => lines.push(byte),
        }
    }
}

fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::model::loose_json;

    fn lines(log: &str, read_size: usize) -> Vec<String> {
        let mut flattener = JsonFlattener::new(ArrayFraming::EachItem);
        let mut flat = Vec::new();

        for piece in log.as_bytes().chunks(read_size) {
            flat.extend(flattener.feed(piece));
        }
        flat.extend(flattener.finish());

        let flat = String::from_utf8(flat).unwrap();
        flat.lines()
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect()
    }

    #[test]
    fn every_layout_gives_the_same_lines() {
        let first = r#"{"a":"x, ]} \" \\","b":[1,{"c":NaN}]}"#;
        let second = r#"{"d":2}"#;
        let indented = "{\r\n  \"d\": 2\r\n}";
        let parsed = |line: &str| loose_json::parse::<Value>(line).unwrap();

        let logs = [
            format!("{first}\n{second}"),
            format!("[{first},{second}]"),
            format!("\n[\n  {first},\n  {indented}\n]\n"),
            format!("[{first}]\n[]\n[{second}]\n"),
            format!("[{first}]\n{indented}\n"),
            format!("[{first}]\n{second}\n"),
            format!("[{first},\n{second},\n"),
        ];

        for log in logs {
            for read_size in [1, 3, 1000] {
                let values: Vec<Value> =
                    lines(&log, read_size).iter().map(|it| parsed(it)).collect();

                assert_eq!(values, [first, second].map(parsed), "{log}");
            }
        }
    }

    #[test]
    fn a_filter_is_given_an_array_whole_on_one_line() {
        let flat = JsonFlattener::new(ArrayFraming::Whole).feed(b"[\n {\"a\": 1},\n 2\n]");

        assert_eq!(flat, b"[  {\"a\": 1},  2 ]\n");
    }

    #[test]
    fn lines_that_are_arrays_can_be_followed_only_through_a_filter() {
        let is_refused = |text: &str, arrays| {
            let file = tempfile::tempfile().unwrap();
            file.write_all_at(text.as_bytes(), 0).unwrap();

            is_json_array(&file, arrays)
        };

        assert!(is_refused("[{\"a\":1}]\n", ArrayFraming::EachItem));
        assert!(!is_refused("[{\"a\":1}]\n", ArrayFraming::Whole));
        assert!(is_refused("[{\"a\":1}]", ArrayFraming::Whole));
        assert!(is_refused("[\n {\"a\":", ArrayFraming::Whole));
        assert!(!is_refused(
            "[{\"a\":1}]\n{\"b\":2}\n",
            ArrayFraming::EachItem
        ));
    }

    #[test]
    fn text_that_begins_with_a_bracket_passes_unchanged() {
        for first in [
            "[INFO] up, [ok]",
            "[2026-01-15 10:00] up",
            "[{'a': 1}]",
            "[",
        ] {
            assert_eq!(
                lines(&format!("{first}\nnext, line"), 1),
                [first, "next, line"]
            );
        }
    }
}
