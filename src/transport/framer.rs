//! Cuts a byte stream into lines, and never holds more than one line's limit.

use crate::text::Transcoder;

/// Of an oversized line, this much is shown.
const START_BYTES: usize = 8 << 10;
/// A buffer that one long line has grown is given back.
const KEPT_CAPACITY: usize = 64 << 10;

#[derive(Debug, PartialEq)]
pub enum Frame<'a> {
    Whole(&'a [u8]),
    /// How a frame that passed the limit began. The rest of it is dropped.
    Oversized(&'a [u8]),
}

pub struct Framer {
    limit: usize,
    transcoder: Transcoder,
    line: Vec<u8>,
    skipping: bool,
}

impl Framer {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            transcoder: Transcoder::default(),
            line: Vec::new(),
            skipping: false,
        }
    }

    pub fn feed(&mut self, bytes: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        let bytes = self.transcoder.feed(bytes);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &bytes) {
            let piece = &bytes[start..end];
            start = end + 1;
            if self.line.is_empty() && !self.skipping && piece.len() <= self.limit {
                each(Frame::Whole(piece.strip_suffix(b"\r").unwrap_or(piece)));
            } else {
                self.hold(piece, each);
                self.release(each);
            }
        }
        self.hold(&bytes[start..], each);
    }

    /// The stream has ended, so a last line needs no newline.
    pub fn finish(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        let rest = self.transcoder.finish();
        self.hold(&rest, each);
        if !self.line.is_empty() {
            self.release(each);
        }
    }

    pub fn unfinished(&self) -> &[u8] {
        &self.line
    }

    /// Bytes of the stream that have been fed and not yet framed.
    pub fn held(&self) -> usize {
        self.transcoder.held() + self.transcoder.source_len(&self.line)
    }

    /// Learns the encoding from the start of a stream that will be fed from further on.
    pub fn prime(&mut self, start: &[u8]) {
        self.transcoder.feed(start);
    }

    fn hold(&mut self, piece: &[u8], each: &mut impl FnMut(Frame<'_>)) {
        if self.skipping {
            return;
        }
        self.line.extend_from_slice(piece);
        if self.line.strip_suffix(b"\r").unwrap_or(&self.line).len() > self.limit {
            each(Frame::Oversized(
                &self.line[..self.line.len().min(START_BYTES)],
            ));
            (self.line, self.skipping) = (Vec::new(), true);
        }
    }

    fn release(&mut self, each: &mut impl FnMut(Frame<'_>)) {
        if !std::mem::take(&mut self.skipping) {
            each(Frame::Whole(
                self.line.strip_suffix(b"\r").unwrap_or(&self.line),
            ));
        }
        self.line.clear();
        self.line.shrink_to(KEPT_CAPACITY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(bytes: &[u8], piece: usize) -> Vec<String> {
        let (mut framer, mut frames) = (Framer::new(5), Vec::new());
        let mut each = |frame: Frame<'_>| match frame {
            Frame::Whole(line) => frames.push(String::from_utf8_lossy(line).into_owned()),
            Frame::Oversized(_) => frames.push("oversized".into()),
        };
        for piece in bytes.chunks(piece) {
            framer.feed(piece, &mut each);
        }
        framer.finish(&mut each);
        frames
    }

    #[test]
    fn frames_do_not_depend_on_reads_or_encoding() {
        let text = "\u{feff}{a}\r\n\n12345\r\n123456789\né end\nlast";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for piece in 1..40 {
            for bytes in [text.as_bytes(), &utf16] {
                assert_eq!(
                    frames(bytes, piece),
                    ["{a}", "", "12345", "oversized", "oversized", "last"]
                );
            }
        }
    }
}
