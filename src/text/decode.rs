//! Turns UTF-16, and UTF-8 with a byte-order mark, into plain UTF-8.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Encoding {
    #[default]
    Undecided,
    Utf8,
    Little,
    Big,
}

/// Decodes a stream that arrives in pieces of any size.
#[derive(Debug, Default)]
pub struct Transcoder {
    encoding: Encoding,
    held: Vec<u8>,
}

impl Transcoder {
    /// The UTF-8 for as much of the stream as is now complete.
    pub fn feed<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.encoding == Encoding::Utf8 {
            return Cow::Borrowed(bytes);
        }
        self.held.extend_from_slice(bytes);
        if self.encoding == Encoding::Undecided {
            let Some((encoding, mark)) = sniff(&self.held) else {
                return Cow::Borrowed(&[]);
            };
            self.encoding = encoding;
            self.held.drain(..mark);
        }
        Cow::Owned(match self.encoding {
            Encoding::Little => self.take_utf16(u16::from_le_bytes),
            Encoding::Big => self.take_utf16(u16::from_be_bytes),
            _ => std::mem::take(&mut self.held),
        })
    }

    /// What was held back because the stream might have gone on.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.held)
    }

    /// How many bytes of the stream gave `utf8`.
    pub fn source_len(&self, utf8: &[u8]) -> usize {
        match self.encoding {
            Encoding::Little | Encoding::Big => {
                String::from_utf8_lossy(utf8).encode_utf16().count() * 2
            }
            _ => utf8.len(),
        }
    }

    pub fn held(&self) -> usize {
        self.held.len()
    }

    fn take_utf16(&mut self, unit: fn([u8; 2]) -> u16) -> Vec<u8> {
        let mut units: Vec<u16> = self.held.as_chunks().0.iter().copied().map(unit).collect();
        units.pop_if(|last| (0xD800..0xDC00).contains(last));
        self.held.drain(..units.len() * 2);
        String::from_utf16_lossy(&units).into_bytes()
    }
}

/// The encoding and the length of its mark, once enough has arrived to tell.
fn sniff(start: &[u8]) -> Option<(Encoding, usize)> {
    // A program may print FF FE as noise, so a mark counts only before a Latin character.
    Some(match start {
        [] | [0xEF] | [0xEF, 0xBB] | [0xFF | 0xFE | 0 | b'{' | b'['] => return None,
        [0xFF, 0xFE] | [0xFE, 0xFF] | [0xFF, 0xFE, _] | [0xFE, 0xFF, _] => return None,
        [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
        [0xFF, 0xFE, _, 0, ..] => (Encoding::Little, 2),
        [0xFE, 0xFF, 0, _, ..] => (Encoding::Big, 2),
        [b'{' | b'[' | b'#' | b'0'..=b'9', 0, ..] => (Encoding::Little, 0),
        [0, b'{' | b'[' | b'#' | b'0'..=b'9', ..] => (Encoding::Big, 0),
        _ => (Encoding::Utf8, 0),
    })
}

/// A whole file as text.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let mut transcoder = Transcoder::default();
    let mut utf8 = transcoder.feed(bytes).into_owned();
    utf8.extend(transcoder.finish());
    String::from_utf8(utf8).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', good).count() + 1;
        format!("line {line} is not UTF-8 or UTF-16; save the file as UTF-8")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "{\"text\":\"汉 👩‍💻\"}\n";

    fn saved_forms() -> Vec<Vec<u8>> {
        let marked = format!("\u{feff}{TEXT}");
        vec![
            TEXT.into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ]
    }

    #[test]
    fn every_saved_form_reads_the_same_whole_or_a_byte_at_a_time() {
        for bytes in saved_forms() {
            assert_eq!(decode(&bytes).unwrap(), TEXT);
            let mut transcoder = Transcoder::default();
            let pieces: Vec<u8> = bytes
                .chunks(1)
                .flat_map(|byte| transcoder.feed(byte).into_owned())
                .collect();
            assert_eq!(pieces, TEXT.as_bytes());
        }
    }

    #[test]
    fn noise_that_looks_like_a_mark_changes_nothing_after_it() {
        assert_eq!(
            Transcoder::default().feed(b"\xff\xfe\n{}\n").as_ref(),
            b"\xff\xfe\n{}\n"
        );
    }
}
