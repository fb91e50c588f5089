//! Turns UTF-16, and UTF-8 with a byte-order mark, into plain UTF-8.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::model::Problem;

/// What an editor may put before UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The size of one UTF-16 code unit.
const UNIT_BYTES: usize = 2;
/// The units that are the first half of a character.
const HIGH_SURROGATES: RangeInclusive<u16> = 0xD800..=0xDBFF;

/// Returns a whole file as text.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    // Only a stream may begin with noise, so a file's mark is believed whatever follows it.
    let (encoding, mark_bytes) = Encoding::for_bom(bytes).unwrap_or((unmarked_encoding(bytes), 0));

    let mut transcoder = Transcoder {
        encoding: Some(encoding),
        ..Transcoder::default()
    };
    let mut utf8 = transcoder.feed(&bytes[mark_bytes..]).into_owned();
    utf8.extend(transcoder.finish());

    String::from_utf8(utf8).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;

        Problem::new(format!(
            "line {line} is not UTF-8 or UTF-16; save the file as UTF-8"
        ))
    })
}

/// Decodes a stream that arrives in pieces of any size.
///
/// UTF-8 passes through unchecked, so that the reader can skip a bad line and keep the others.
#[derive(Debug, Default)]
pub struct Transcoder {
    /// `None` until enough has arrived to tell.
    encoding: Option<&'static Encoding>,
    /// The stream's first bytes, or an unfinished character. An `encoding_rs::Decoder` could keep these, but would
    /// not say how many they are, which the cursor of a followed file depends on.
    held: Vec<u8>,
    /// The stream is a file, which may begin with a hole.
    may_have_holes: bool,
}

impl Transcoder {
    /// Makes a transcoder that passes over the zeros with which a file may begin.
    pub fn for_file() -> Self {
        Self {
            may_have_holes: true,
            ..Self::default()
        }
    }

    /// Returns a line without the zeros at its start, if they may be a hole.
    pub fn without_hole<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        if !self.may_have_holes {
            return line;
        }

        let zeros = line.iter().take_while(|byte| **byte == 0).count();

        &line[zeros..]
    }

    /// Returns the UTF-8 for as much of the stream as is complete.
    pub fn feed<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.encoding == Some(UTF_8) {
            return Cow::Borrowed(bytes);
        }

        self.held.extend_from_slice(bytes);

        // A hole at the start of a file says nothing of its encoding. It goes by whole units, so that
        // UTF-16 stays in step.
        if self.encoding.is_none() {
            let zeros = self.held.len() - self.without_hole(&self.held).len();
            self.held.drain(..zeros - zeros % UNIT_BYTES);
        }

        if self.encoding.is_none() && is_enough_to_tell(&self.held) {
            let start = StreamStart::of(&self.held);
            self.encoding = Some(start.encoding);
            self.held.drain(..start.mark_bytes);
        }

        match self.encoding {
            None => Cow::Borrowed(&[]),
            Some(encoding) if encoding == UTF_8 => Cow::Owned(std::mem::take(&mut self.held)),
            Some(encoding) => Cow::Owned(self.take_whole_characters(encoding)),
        }
    }

    /// Returns what was held back because the stream might have gone on.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }

    /// Returns how many bytes of the stream gave `utf8`.
    pub fn source_len(&self, utf8: &[u8]) -> usize {
        let is_utf16 = self.encoding.is_some_and(|encoding| encoding != UTF_8);

        if is_utf16 {
            String::from_utf8_lossy(utf8).encode_utf16().count() * UNIT_BYTES
        } else {
            utf8.len()
        }
    }

    /// Returns how many bytes have been fed and not yet given back.
    pub fn held(&self) -> usize {
        self.held.len()
    }

    /// Decodes the held UTF-16, and goes on holding an unfinished last character.
    fn take_whole_characters(&mut self, encoding: &'static Encoding) -> Vec<u8> {
        let length = length_of_whole_characters(&self.held, encoding);
        let (text, _had_errors) = encoding.decode_without_bom_handling(&self.held[..length]);
        let utf8 = text.into_owned().into_bytes();

        self.held.drain(..length);
        utf8
    }
}

/// Returns the length of some UTF-16 without its last character, if that is unfinished.
fn length_of_whole_characters(utf16: &[u8], encoding: &'static Encoding) -> usize {
    let (units, _odd_byte) = utf16.as_chunks::<UNIT_BYTES>();
    let Some(&last) = units.last() else {
        return 0;
    };

    let last = if encoding == UTF_16BE {
        u16::from_be_bytes(last)
    } else {
        u16::from_le_bytes(last)
    };

    if HIGH_SURROGATES.contains(&last) {
        (units.len() - 1) * UNIT_BYTES
    } else {
        units.len() * UNIT_BYTES
    }
}

/// Whether no further byte could change what [`StreamStart::of`] makes of these.
fn is_enough_to_tell(start: &[u8]) -> bool {
    let may_be_utf8_mark = matches!(start, [] | [0xEF] | [0xEF, 0xBB]);
    let may_be_utf16 = matches!(
        start,
        [0xFF | 0xFE | 0 | b'{' | b'['] | [0, b'{' | b'[' | b'#' | b'0'..=b'9']
    );
    let is_mark_without_character = matches!(
        start,
        [0xFF, 0xFE] | [0xFE, 0xFF] | [0xFF, 0xFE, _] | [0xFE, 0xFF, _]
    );

    !(may_be_utf8_mark || may_be_utf16 || is_mark_without_character)
}

/// What the first bytes of a stream say about it.
struct StreamStart {
    encoding: &'static Encoding,
    /// The length of the byte-order mark, which is no part of the text.
    mark_bytes: usize,
}

impl StreamStart {
    fn of(stream: &[u8]) -> Self {
        if let Some((encoding, mark_bytes)) = Encoding::for_bom(stream)
            && is_mark_believable(encoding, &stream[mark_bytes..])
        {
            return Self {
                encoding,
                mark_bytes,
            };
        }

        // One zero before UTF-8 is the end of a hole. In UTF-16 the next character has one too.
        let is_end_of_hole = matches!(stream, [0, _, 1..=u8::MAX, ..]);

        Self {
            encoding: if is_end_of_hole {
                UTF_8
            } else {
                unmarked_encoding(stream)
            },
            mark_bytes: 0,
        }
    }
}

/// Whether a mark is one. A program may print FF FE as noise, so it counts only before a Latin character.
fn is_mark_believable(encoding: &'static Encoding, after_mark: &[u8]) -> bool {
    if encoding == UTF_16LE {
        matches!(after_mark, [_, 0, ..])
    } else if encoding == UTF_16BE {
        matches!(after_mark, [0, _, ..])
    } else {
        true
    }
}

/// Tells UTF-16 without a mark by the zero byte in the first character of JSON, TOML or a number.
fn unmarked_encoding(stream: &[u8]) -> &'static Encoding {
    match stream {
        [b'{' | b'[' | b'#' | b'0'..=b'9', 0, ..] => UTF_16LE,
        [0, b'{' | b'[' | b'#' | b'0'..=b'9', ..] => UTF_16BE,
        _ => UTF_8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "{\"text\":\"汉 👩‍💻\"}\n";

    fn little_endian(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    fn big_endian(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    }

    fn saved_forms() -> Vec<Vec<u8>> {
        let marked = format!("\u{feff}{TEXT}");

        vec![
            TEXT.into(),
            marked.clone().into(),
            little_endian(&marked),
            big_endian(&marked),
            little_endian(TEXT),
            big_endian(TEXT),
        ]
    }

    #[test]
    fn every_saved_form_reads_the_same() {
        for bytes in saved_forms() {
            assert_eq!(decode(&bytes).unwrap(), TEXT);
        }
    }

    #[test]
    fn every_saved_form_reads_the_same_a_byte_at_a_time() {
        for bytes in saved_forms() {
            let mut transcoder = Transcoder::default();
            let mut utf8 = Vec::new();

            for byte in bytes.chunks(1) {
                utf8.extend_from_slice(&transcoder.feed(byte));
            }

            assert_eq!(utf8, TEXT.as_bytes());
        }
    }

    #[test]
    fn a_marked_file_may_begin_with_any_character_or_none() {
        for text in ["“Fix” the tests.", "汉字", "👩", ""] {
            let marked = format!("\u{feff}{text}");

            assert_eq!(decode(&little_endian(&marked)).unwrap(), text);
            assert_eq!(decode(&big_endian(&marked)).unwrap(), text);
        }
    }

    #[test]
    fn half_a_character_is_held_and_counted() {
        let bytes = little_endian("{👩");
        let mut transcoder = Transcoder::default();

        let utf8 = transcoder.feed(&bytes[..5]);

        assert_eq!(utf8.as_ref(), b"{");
        assert_eq!(transcoder.source_len(&utf8), 2);
        assert_eq!(transcoder.held(), 3);
    }

    #[test]
    fn noise_that_looks_like_a_mark_changes_nothing_after_it() {
        let stream = b"\xff\xfe\n{}\n";

        assert_eq!(Transcoder::default().feed(stream).as_ref(), stream);
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert_eq!(
            decode(b"one\ncaf\xe9\n").unwrap_err().what,
            "line 2 is not UTF-8 or UTF-16; save the file as UTF-8"
        );
    }
}
