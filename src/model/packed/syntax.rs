//! Walks the text of JSON that is known to be valid, without building anything.

use std::iter;

use serde_json::Deserializer;
use serde_json::value::RawValue;

/// A piece of JSON text.
pub enum JsonPiece<'a> {
    /// A string or a key, with its quotes.
    Quoted(&'a str),
    /// What lies between two of those.
    Bare(&'a str),
}

/// Cuts JSON at the quotes of its strings.
pub fn pieces(mut json: &str) -> impl Iterator<Item = JsonPiece<'_>> {
    iter::from_fn(move || {
        let is_quoted = *json.as_bytes().first()? == b'"';
        let length = if is_quoted {
            quoted_length(json.as_bytes())
        } else {
            json.find('"').unwrap_or(json.len())
        };

        let (piece, rest) = json.split_at(length);
        json = rest;

        if is_quoted {
            Some(JsonPiece::Quoted(piece))
        } else {
            Some(JsonPiece::Bare(piece))
        }
    })
}

/// Returns the length of the string that `json` begins with.
fn quoted_length(json: &[u8]) -> usize {
    let mut place = 1;

    while place < json.len() {
        match json[place] {
            b'"' => return place + 1,
            b'\\' => place += 2,
            _ => place += 1,
        }
    }

    json.len()
}

/// Returns the bytes of JSON that are outside its strings.
fn bare_bytes(json: &str) -> impl Iterator<Item = u8> {
    pieces(json).flat_map(|piece| match piece {
        JsonPiece::Quoted(_) => "".bytes(),
        JsonPiece::Bare(text) => text.bytes(),
    })
}

/// Returns about how many values an array or object holds at any depth, unless that is over `most`.
pub fn count_values(json: &str, most: usize) -> Option<usize> {
    let starts = bare_bytes(json).filter(|byte| matches!(byte, b',' | b'[' | b'{'));
    let count = starts.take(most.saturating_add(1)).count();

    if count <= most { Some(count) } else { None }
}

/// Whether it has more than `most` arrays and objects inside each other.
pub fn is_deeper_than(json: &str, most: usize) -> bool {
    let mut depth = 0_usize;

    for byte in bare_bytes(json) {
        match byte {
            b'[' | b'{' if depth == most => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }

    false
}

/// Returns JSON without the blanks between its parts, and so on one line.
pub fn compact(json: &str) -> String {
    let mut compact = String::with_capacity(json.len());

    for piece in pieces(json) {
        match piece {
            JsonPiece::Quoted(text) => compact.push_str(text),
            JsonPiece::Bare(text) => compact.extend(text.split_ascii_whitespace()),
        }
    }

    compact
}

/// Returns the text of each item of an array.
pub fn item_texts(array: &RawValue) -> impl Iterator<Item = &RawValue> {
    Parts::inside(array.get())
}

/// Reads what stands between an array's or an object's brackets: items, or keys and values in turn.
pub struct Parts<'a> {
    rest: &'a str,
}

impl<'a> Parts<'a> {
    pub fn of(entries: &'a str) -> Self {
        Self { rest: entries }
    }

    /// Reads a whole array or object.
    pub fn inside(json: &'a str) -> Self {
        Self::of(json.get(1..json.len() - 1).unwrap_or_default())
    }

    /// Returns the text from the next part on.
    pub fn rest(&self) -> &'a str {
        self.rest.trim_ascii_start()
    }

    /// Takes an object's next key and its value.
    pub fn next_field(&mut self) -> Option<(String, &'a RawValue)> {
        let name = serde_json::from_str(self.next()?.get()).ok()?;

        Some((name, self.next()?))
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a RawValue;

    fn next(&mut self) -> Option<&'a RawValue> {
        let mut values = Deserializer::from_str(self.rest).into_iter();
        let part = values.next()?.ok()?;

        let after = self.rest[values.byte_offset()..].trim_ascii_start();
        self.rest = after.strip_prefix([',', ':']).unwrap_or(after);

        Some(part)
    }
}
