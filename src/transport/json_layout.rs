//! Logs that are JSON, but not one object to a line: an array, or indented objects.

use std::fs::File;
use std::mem;
use std::os::unix::fs::FileExt;

use crate::text::Transcoder;

/// A log's layout shows within this much of its start.
const OPENING_BYTES: usize = 4 << 10;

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

/// Whether a file is one JSON array of objects, whole or still being written.
pub fn is_json_array(file: &File) -> bool {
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

    is_closed || opening.starts_with(b"[\n") || opening.starts_with(b"[\r\n")
}

fn read_from(file: &File, position: u64) -> Vec<u8> {
    let mut bytes = vec![0; OPENING_BYTES];
    let count = file.read_at(&mut bytes, position).unwrap_or(0);

    bytes.truncate(count);
    bytes
}

/// Puts each object of a log on a line of its own. A log of lines passes unchanged.
#[derive(Default)]
pub(super) struct JsonFlattener {
    stage: FlattenerStage,
}

enum FlattenerStage {
    /// The start of the next array or object, until it shows its layout.
    Opening(Vec<u8>),
    Within(OpenValue),
    /// The rest of the log is lines.
    Passing,
}

impl Default for FlattenerStage {
    fn default() -> Self {
        Self::Opening(Vec::new())
    }
}

impl JsonFlattener {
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
                    self.stage = FlattenerStage::default();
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
            JsonLayout::Array => 1,
            JsonLayout::IndentedObject => 0,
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
            _ if is_blank(byte) => {}
            _ => lines.push(byte),
        }
    }
}

fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(log: &str, read_size: usize) -> Vec<String> {
        let mut flattener = JsonFlattener::default();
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
                assert_eq!(lines(&log, read_size), [first, second], "{log}");
            }
        }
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
