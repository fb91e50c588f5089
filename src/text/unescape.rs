//! Reads a text with its escapes and quoting undone, so that every spelling of a secret reads the same.
//!
//! It is no faithful decoder, and need not be, since the secret is read in the same way. Quotes and backslashes
//! are dropped, and each run of spaces, line breaks and `+` is one space.

use super::reading::{self, Meaning, Piece};

/// What an escape begins with: in JSON, Python or a shell; in a URL; and in HTML.
pub const INTRODUCERS: [char; 3] = ['\\', '%', '&'];

const ENTITIES: [(&str, char); 5] = [
    ("amp;", '&'),
    ("lt;", '<'),
    ("gt;", '>'),
    ("quot;", '"'),
    ("apos;", '\''),
];

/// The digits of the highest character, in decimal.
const MOST_DIGITS: usize = 7;
const LONGEST_UTF8: usize = 4;
const HEXADECIMAL: u32 = 16;
const DECIMAL: u32 = 10;
const OCTAL: u32 = 8;

/// The pieces of a text, unescaped.
#[derive(Clone)]
pub struct Unescaped<'a> {
    text: &'a str,
    place: usize,
    follows_space: bool,
}

impl<'a> Unescaped<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            place: 0,
            follows_space: false,
        }
    }
}

impl Iterator for Unescaped<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        loop {
            let start = self.place;
            let rest = &self.text[start..];

            let literal_bytes = literal_length(rest);
            if literal_bytes > 0 {
                self.place += literal_bytes;
                self.follows_space = false;

                return Some(Piece {
                    written: start..self.place,
                    meaning: Meaning::AsWritten,
                });
            }

            let (character, after) = first_character(rest)?;
            self.place = self.text.len() - after.len();

            let is_space = character.is_whitespace() || character == '+';
            if matches!(character, '\\' | '"' | '\'') || (is_space && self.follows_space) {
                continue;
            }
            self.follows_space = is_space;

            return Some(Piece {
                written: start..self.place,
                meaning: Meaning::Character(if is_space { ' ' } else { character }),
            });
        }
    }
}

/// Returns what the text says, unescaped.
pub fn unescaped(text: &str) -> String {
    reading::read(text, Unescaped::new(text))
}

/// Returns how many bytes at the start of the text read as they are written.
pub fn literal_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;

    while let Some(&byte) = bytes.get(length) {
        let is_lone_space =
            byte == b' ' && length > 0 && bytes.get(length + 1).copied().is_some_and(is_literal);

        if !is_literal(byte) && !is_lone_space {
            break;
        }
        length += 1;
    }

    length
}

fn is_literal(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'\\' | b'%' | b'&' | b'"' | b'\'' | b'+')
}

/// Returns the first character, and the text after it.
///
/// Escaping an escape changes only its introducer, as in `%252F` or `\\u00e4`. So an introducer that comes out of
/// one escape begins the next.
fn first_character(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let mut read = (characters.next()?, characters.as_str());

    while let Some(inner) = escape_after(read.0, read.1) {
        read = inner;
    }

    Some(read)
}

fn escape_after(introducer: char, body: &str) -> Option<(char, &str)> {
    match introducer {
        '\\' => backslash_escape(body),
        '%' => character_of_bytes(body, percent_byte),
        '&' => entity(body),
        _ => None,
    }
}

fn backslash_escape(body: &str) -> Option<(char, &str)> {
    let (letter, rest) = body.split_at_checked(1)?;

    match letter {
        "\\" => Some(('\\', rest)),
        "n" | "r" | "t" => Some((' ', rest)),
        "u" => match rest.strip_prefix('{') {
            Some(digits) => numbered_character(digits, HEXADECIMAL, '}'),
            None => utf16_escape(rest),
        },
        "U" => {
            let (code, rest) = number(rest, 8, HEXADECIMAL)?;

            Some((char::from_u32(code)?, rest))
        }
        _ => character_of_bytes(body, backslash_byte),
    }
}

/// Reads the digits of `\uXXXX`, and the second such escape of a surrogate pair.
fn utf16_escape(digits: &str) -> Option<(char, &str)> {
    let (first, rest) = number(digits, 4, HEXADECIMAL)?;
    if let Some(character) = char::from_u32(first) {
        return Some((character, rest));
    }

    let digits = after_introducer(rest)?.strip_prefix('u')?;
    let (second, rest) = number(digits, 4, HEXADECIMAL)?;
    let units = [u16::try_from(first).ok()?, u16::try_from(second).ok()?];

    Some((char::decode_utf16(units).next()?.ok()?, rest))
}

/// Reads escaped bytes as one character of UTF-8, or else the first as one of Latin-1.
fn character_of_bytes(
    body: &str,
    read_byte: fn(&str) -> Option<(u8, &str)>,
) -> Option<(char, &str)> {
    let (first, after_first) = read_byte(body)?;

    let mut bytes = [first; LONGEST_UTF8];
    let mut rest = after_first;

    for count in 1..LONGEST_UTF8 {
        if !first.is_ascii()
            && let Some((byte, after)) = after_introducer(rest).and_then(read_byte)
        {
            bytes[count] = byte;
            rest = after;

            if let Ok(character) = str::from_utf8(&bytes[..=count]) {
                return Some((character.chars().next()?, rest));
            }
        } else {
            break;
        }
    }

    Some((first.into(), after_first))
}

/// Returns the body of the escape that the text begins with.
fn after_introducer(text: &str) -> Option<&str> {
    match text.strip_prefix('%') {
        Some(body) => Some(body.trim_start_matches("25")),
        None => Some(text.strip_prefix('\\')?.trim_start_matches('\\')),
    }
}

fn percent_byte(body: &str) -> Option<(u8, &str)> {
    let (byte, rest) = number(body, 2, HEXADECIMAL)?;

    Some((byte.try_into().ok()?, rest))
}

fn backslash_byte(body: &str) -> Option<(u8, &str)> {
    if let Some(digits) = body.strip_prefix('x') {
        return percent_byte(digits);
    }

    let (byte, rest) = number(body, 3, OCTAL)?;
    Some((byte.try_into().ok()?, rest))
}

fn entity(body: &str) -> Option<(char, &str)> {
    let Some(digits) = body.strip_prefix('#') else {
        let mut entities = ENTITIES.iter();

        return entities.find_map(|(name, character)| Some((*character, body.strip_prefix(name)?)));
    };

    match digits.strip_prefix(['x', 'X']) {
        Some(digits) => numbered_character(digits, HEXADECIMAL, ';'),
        None => numbered_character(digits, DECIMAL, ';'),
    }
}

/// Reads a character's number, and the `end` that closes it.
fn numbered_character(text: &str, radix: u32, end: char) -> Option<(char, &str)> {
    let digits = text.chars().take(MOST_DIGITS);
    let count = digits.take_while(|it| it.is_digit(radix)).count();
    let (code, rest) = number(text, count, radix)?;

    Some((char::from_u32(code)?, rest.strip_prefix(end)?))
}

/// Reads a number of exactly `count` digits.
fn number(text: &str, count: usize, radix: u32) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(count)?;
    if digits.starts_with('+') {
        return None;
    }

    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}
