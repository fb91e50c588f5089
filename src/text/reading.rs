//! Searches a text as it would be read, and says where each find is written.

use std::ops::Range;

use super::escape::is_unseen;

/// A part of a written text, and what is read there. What lies between two pieces is not read at all.
pub struct Piece {
    pub written: Range<usize>,
    pub meaning: Meaning,
}

pub enum Meaning {
    AsWritten,
    Character(char),
}

impl Piece {
    fn read_bytes(&self) -> usize {
        match self.meaning {
            Meaning::AsWritten => self.written.len(),
            Meaning::Character(character) => character.len_utf8(),
        }
    }

    /// Returns where a part of what is read here is written.
    fn written_part(&self, part: Range<usize>) -> Range<usize> {
        match self.meaning {
            Meaning::AsWritten => self.written.start + part.start..self.written.start + part.end,
            Meaning::Character(_) => self.written.clone(),
        }
    }
}

/// Returns what the pieces of a text say.
pub fn read(text: &str, pieces: impl Iterator<Item = Piece>) -> String {
    let mut read = String::with_capacity(text.len());

    for piece in pieces {
        match piece.meaning {
            Meaning::AsWritten => read.push_str(&text[piece.written]),
            Meaning::Character(character) => read.push(character),
        }
    }

    read
}

/// Has `find` search what the pieces say, and returns where its finds are in the text.
pub fn search(
    text: &str,
    pieces: impl Iterator<Item = Piece> + Clone,
    find: impl FnOnce(&str) -> Vec<Range<usize>>,
) -> Vec<Range<usize>> {
    let found = find(&read(text, pieces.clone()));
    if found.is_empty() {
        return found;
    }

    let mut found = merged(found).into_iter().peekable();
    let mut located: Vec<Range<usize>> = Vec::new();
    let mut start = 0;

    for piece in pieces {
        let end = start + piece.read_bytes();

        while let Some(find) = found.peek()
            && find.start < end
        {
            let part = find.start.saturating_sub(start)..find.end.min(end) - start;
            let part = piece.written_part(part);

            match located.last_mut() {
                Some(last)
                    if find.start < start && !may_hold_words(&text[last.end..part.start]) =>
                {
                    last.end = part.end;
                }
                Some(_) | None => located.push(part),
            }

            if find.end > end {
                break;
            }
            found.next();
        }

        start = end;
    }

    located
}

/// Returns the ranges in order, with those that overlap made one.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);

    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }

        overlaps
    });

    ranges
}

/// Whether a gap has an escape sequence that can carry any text. A shell would run that, so no mask may cover it.
fn may_hold_words(gap: &str) -> bool {
    let mut sequences = gap.split('\x1b').skip(1);

    sequences.any(|sequence| !sequence.starts_with('['))
}

/// Whether a screen would drop some of the text, and so join what stands on each side.
pub fn has_unshown_part(text: &str) -> bool {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');

    !text.bytes().all(is_plain) && text.contains(is_unshown)
}

/// Returns the pieces of a text that a screen shows: no escape sequence, control or hidden character.
pub fn shown_pieces(text: &str) -> impl Iterator<Item = Piece> + Clone {
    let parts = anstream::adapter::strip_str(text).flat_map(|part| part.split(is_unshown));

    parts.filter(|part| !part.is_empty()).map(|part| Piece {
        written: range_in(text, part),
        meaning: Meaning::AsWritten,
    })
}

fn is_unshown(character: char) -> bool {
    is_unseen(character) && !matches!(character, '\n' | '\t')
}

/// Returns where `part`, which is a slice of `text`, lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();

    start..start + part.len()
}
