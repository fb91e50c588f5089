//! Cuts a byte stream into lines, and never holds more than one line's limit.

use std::borrow::Cow;

use super::json_layout::{ArrayFraming, JsonFlattener};
use crate::text::Transcoder;

/// Of an oversized line, this much is shown.
const START_BYTES: usize = 8 << 10;
/// A buffer that one long line has grown past this is given back.
const KEPT_CAPACITY: usize = 64 << 10;

/// One line, message or event.
#[derive(Debug, PartialEq)]
pub enum Frame<'a> {
    Whole(&'a [u8]),
    /// How a frame that passed the limit began. The rest of it is dropped.
    Oversized(&'a [u8]),
}

pub struct Framer {
    limit: usize,
    transcoder: Transcoder,
    flattener: Option<JsonFlattener>,
    /// The line so far, in UTF-8. It is empty while a line is being skipped.
    line: Vec<u8>,
    /// The current line passed the limit, and is dropped up to its newline.
    is_skipping: bool,
}

impl Framer {
    /// Makes a framer for lines of at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            transcoder: Transcoder::default(),
            flattener: None,
            line: Vec::new(),
            is_skipping: false,
        }
    }

    /// Makes a framer for a file, in which NULs at the start of a line are no part of it. A writer that
    /// does not append leaves a run of them when its log is truncated under it.
    pub fn for_file(limit: usize) -> Self {
        Self {
            transcoder: Transcoder::for_file(),
            ..Self::new(limit)
        }
    }

    /// Makes a framer for a log that is read once, and that may be one JSON array or indented objects.
    pub fn for_whole_log(limit: usize, arrays: ArrayFraming) -> Self {
        Self {
            flattener: Some(JsonFlattener::new(arrays)),
            ..Self::for_file(limit)
        }
    }

    /// Gives `each` the lines that these bytes complete, without their line endings.
    pub fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        let mut bytes = self.transcoder.feed(bytes);
        if let Some(flattener) = &mut self.flattener
            && flattener.may_flatten()
        {
            bytes = Cow::Owned(flattener.feed(&bytes));
        }

        let mut start = 0;

        for end in memchr::memchr_iter(b'\n', &bytes) {
            let piece = &bytes[start..end];
            start = end + 1;

            // Most lines lie within one read, and need no copy.
            let is_whole_line = self.line.is_empty() && !self.is_skipping;
            if is_whole_line && piece.len() <= self.limit {
                each(Frame::Whole(without_cr(
                    self.transcoder.without_hole(piece),
                )));
            } else {
                self.extend_line(piece, each);
                self.end_line(each);
            }
        }

        self.extend_line(&bytes[start..], each);
    }

    /// Gives `each` the last line, which needs no newline once the stream has ended.
    pub fn finish(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        let mut rest = self
            .flattener
            .as_mut()
            .map(JsonFlattener::finish)
            .unwrap_or_default();
        rest.extend(self.transcoder.finish());

        self.extend_line(&rest, each);

        if !self.line.is_empty() {
            self.end_line(each);
        }
    }

    /// Returns the line that has begun and has no newline yet.
    pub(super) fn unfinished_line(&self) -> &[u8] {
        &self.line
    }

    /// Returns how many bytes of the stream have been fed and not yet framed.
    pub(super) fn held_bytes(&self) -> usize {
        self.transcoder.held() + self.transcoder.source_len(&self.line)
    }

    /// Learns the encoding from the start of a stream that will be fed from further on.
    pub(super) fn learn_encoding(&mut self, start: &[u8]) {
        self.transcoder.feed(start);
    }

    fn extend_line(&mut self, piece: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        if self.is_skipping {
            return;
        }

        let piece = if self.line.is_empty() {
            self.transcoder.without_hole(piece)
        } else {
            piece
        };
        self.line.extend_from_slice(piece);

        if without_cr(&self.line).len() > self.limit {
            let shown = self.line.len().min(START_BYTES);
            each(Frame::Oversized(&self.line[..shown]));

            self.line = Vec::new();
            self.is_skipping = true;
        }
    }

    fn end_line(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        if !self.is_skipping {
            each(Frame::Whole(without_cr(&self.line)));
        }

        self.is_skipping = false;
        self.line.clear();
        self.line.shrink_to(KEPT_CAPACITY);
    }
}

fn without_cr(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(bytes: &[u8], read_size: usize) -> Vec<String> {
        let mut framer = Framer::for_file(5);
        let mut frames = Vec::new();
        let mut each = |frame: Frame<'_>| match frame {
            Frame::Whole(line) => frames.push(String::from_utf8_lossy(line).into_owned()),
            Frame::Oversized(_) => frames.push("oversized".into()),
        };

        for piece in bytes.chunks(read_size) {
            framer.feed(piece, &mut each);
        }
        framer.finish(&mut each);

        frames
    }

    #[test]
    fn a_hole_before_a_line_is_no_part_of_it_and_does_not_change_its_encoding() {
        let text = "{a}\n{b}\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();

        let utf8_logs = [1, 2, 3, 50, 51].map(|hole| [&vec![0; hole], text.as_bytes()].concat());
        let utf16_logs = [little, big].map(|log| [vec![0; 50], log].concat());
        let two_holes = b"\0\0\0{a}\n\0\0\0\0\0\0\0\0\0{b}\n\0\0".to_vec();

        for log in utf8_logs.iter().chain(&utf16_logs).chain([&two_holes]) {
            for read_size in 1..70 {
                assert_eq!(frames(log, read_size), ["{a}", "{b}"], "{log:?}");
            }
        }
    }

    #[test]
    fn frames_do_not_depend_on_reads_or_encoding() {
        let text = "\u{feff}{a}\r\n\n12345\r\n123456789\né end\nlast";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();

        for read_size in 1..40 {
            for bytes in [text.as_bytes(), &utf16] {
                assert_eq!(
                    frames(bytes, read_size),
                    ["{a}", "", "12345", "oversized", "oversized", "last"]
                );
            }
        }
    }
}
