//! Where a value ends, and whether it is a credential or only speaks of one.

use crate::model::MASK;
use crate::model::words::CUT_MARK;
use crate::text::secrets::is_placeholder;

/// With these a shell runs another command, or sends output elsewhere.
const OPERATORS: [char; 8] = [';', '|', '&', '<', '>', '(', ')', '`'];
pub const QUOTES: [char; 2] = ['"', '\''];

/// A longer text with spaces in it is prose.
const LONGEST_PASSPHRASE: usize = 100;

/// The least length of a credential, by how sure its place is.
const SHORTEST_CERTAIN: usize = 3;
const SHORTEST_WITH_DIGIT: usize = 4;
const SHORTEST_WORD: usize = 6;
const SHORTEST_UNLIKELY: usize = 8;
/// From this length on, a value is taken for generated even if it has no digit, or has a dot or slash.
pub const GENERATED_LENGTH: usize = 16;

/// A variable's name may have one number inside it, as `s3Password` does.
const FEWEST_INNER_NUMBERS: usize = 2;

/// Where code gets a credential from, as in `API_KEY=settings.api_key`.
#[rustfmt::skip]
const OWNERS_OF_SETTINGS: &[&str] = &[
    "process.", "os.", "env.", "self.", "this.", "config.", "settings.", "args.", "options.", "secrets.",
];

/// The files that an option such as `--key` may name.
const FILE_ENDINGS: &[&str] = &[".key", ".pem", ".json", ".txt"];

/// What settings, types and sentences have where a credential could stand.
#[rustfmt::skip]
const ORDINARY_WORDS: &[&str] = &[
    "true", "false", "yes", "off", "nil", "auto", "enabled", "disabled", "default", "unset", "empty",
    "string", "str", "text", "number", "boolean", "value", "key", "pass", "pwd", "passwd", "apikey",
    "include", "omit", "same-origin", "inherit", "write", "read", "required", "optional", "missing",
    "invalid", "expired", "hidden", "option", "options", "argument", "arguments", "parameter",
    "header", "headers", "switch", "instead", "should", "cannot", "before", "unless", "requires",
    "specifies", "auth", "authentication", "credentials", "bearer", "basic", "tokens", "scheme",
];

/// How sure it is, from its place alone, that a value is a credential.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Odds {
    /// As in `PGPASSWORD=…`.
    Certain,
    /// As in `--token …`, which a sentence may also say.
    Likely,
    /// As in `password: …`, which is as often code.
    Even,
    /// As in `--key …`.
    Unlikely,
}

/// Returns the value that begins the text, where no quote opens it.
pub fn bare_value(text: &str) -> &str {
    // What follows a mask is the rest of a value that came in pieces.
    let start = if text.starts_with(MASK) {
        MASK.len()
    } else {
        0
    };
    let mut is_escaped = false;

    for (place, character) in text[start..].char_indices() {
        let after = &text[start + place + character.len_utf8()..];

        let is_part = match character {
            _ if is_escaped => true,
            '\\' => after.starts_with(['$', '!', '#', '*', '?', '/']) && !after.starts_with("$("),
            '$' => !begins_expansion(after),
            ',' | '{' | '}' | '[' | ']' | '"' | '\'' => false,
            CUT_MARK => after.starts_with(char::is_alphanumeric),
            _ if character.is_ascii() => {
                character.is_ascii_graphic() && !OPERATORS.contains(&character)
            }
            _ => character.is_alphanumeric(),
        };

        if !is_part {
            return &text[..start + place];
        }
        is_escaped = character == '\\';
    }

    text
}

/// Returns what follows the spaces that begin the text, if any do. A shell's `\` may escape one, or the line's end.
pub fn after_gap(text: &str) -> Option<&str> {
    let spaced = text.trim_start_matches(' ');
    let escapes = ["\\ ", "\\\n", "\\\r\n"];

    let rest = match escapes.iter().find_map(|it| spaced.strip_prefix(it)) {
        Some(continued) => continued.trim_start_matches([' ', '\t']),
        None => spaced,
    };

    if rest.len() < text.len() {
        Some(rest)
    } else {
        None
    }
}

/// Whether a value is a `$` and a run of letters and digits that nobody would name a variable.
pub fn is_generated_with_dollar(value: &str) -> bool {
    let Some(rest) = value.strip_prefix('$') else {
        return false;
    };

    let pairs = rest.as_bytes().windows(2);
    let inner_numbers = pairs.filter(|it| it[0].is_ascii_digit() && it[1].is_ascii_alphabetic());

    rest.len() >= SHORTEST_UNLIKELY
        && rest.bytes().all(|it| it.is_ascii_alphanumeric())
        && rest.bytes().any(|it| it.is_ascii_lowercase())
        && inner_numbers.count() >= FEWEST_INNER_NUMBERS
}

/// Whether a shell would expand a `$` that this text follows.
fn begins_expansion(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphabetic() || matches!(it, '_' | '(' | '{' | '\''))
}

/// Returns what stands between the quote that begins the text and its twin, or else the end of the line.
/// The quotes may be escaped, as in JSON inside JSON.
pub fn quoted_value(text: &str) -> Option<&str> {
    let unescaped = text.trim_start_matches('\\');
    let quote = unescaped.chars().next().filter(|it| QUOTES.contains(it))?;

    let inside = &unescaped[1..];
    let end = inside.find([quote, '\n']).unwrap_or(inside.len());

    Some(inside[..end].trim_end_matches('\\'))
}

/// Takes the value that begins the text, if it is a credential. Returns all that was read.
pub fn read_bare<'a>(text: &'a str, odds: Odds, found: &mut Vec<&'a str>) -> &'a str {
    let value = bare_value(text);

    let is_called_or_indexed = text[value.len()..].starts_with(['(', '[']);
    let is_member = OWNERS_OF_SETTINGS.iter().any(|it| value.starts_with(it));

    if !is_called_or_indexed && !is_member && is_credential(value, odds) {
        found.push(value.trim_end_matches('.'));
    }

    value
}

/// Takes a value whose end is known, if it is a credential.
///
/// What looks like an opening quote may close an earlier one. So each operator stays, and so does a word after it
/// that could be a command.
pub fn read_whole<'a>(value: &'a str, odds: Odds, found: &mut Vec<&'a str>) {
    let value = value.trim_end_matches(CUT_MARK);
    if is_generated_with_dollar(value) {
        return found.push(value);
    }

    let is_expanded = |(place, _): (usize, &str)| {
        let after = &value[place + 1..];

        after.starts_with(['(', '{', '_']) || names_a_variable(after) || place == 0
    };

    let is_one_word =
        !value.contains(|it: char| it.is_whitespace() || it.is_control() || it == '`');
    if !is_one_word || value.match_indices('$').any(is_expanded) {
        read_bare(value, odds.for_first_word(), found);
        return;
    }

    if value.starts_with(OPERATORS) || !is_credential(value, odds) {
        return;
    }

    let mut parts = value.split(OPERATORS);
    found.extend(parts.next());
    found.extend(parts.filter(|part| !may_be_command(part)));
}

/// Takes a password whose end is known, which may be several plain words.
pub fn read_password<'a>(value: &'a str, found: &mut Vec<&'a str>) {
    let is_plain_word = |word: &str| {
        word.starts_with(char::is_alphanumeric) && bare_value(word) == word && !word.contains('/')
    };

    if !value.contains(' ') || !value.split(' ').all(is_plain_word) {
        return read_whole(value, Odds::Certain, found);
    }

    let is_prose = value.len() > LONGEST_PASSPHRASE
        || value.to_lowercase().contains("password")
        || value.split(' ').any(is_ordinary);
    if !is_prose && !is_stand_in(value) {
        found.push(value);
    }
}

impl Odds {
    /// Returns the odds for the first word of a value that goes on, and so may be a sentence.
    fn for_first_word(self) -> Self {
        match self {
            Self::Certain | Self::Likely | Self::Even => Self::Even,
            Self::Unlikely => Self::Unlikely,
        }
    }
}

/// Whether a value is a credential, in a place with these odds.
pub fn is_credential(value: &str, odds: Odds) -> bool {
    if let Some(rest) = value.strip_prefix(MASK) {
        return rest.starts_with(char::is_alphanumeric) || rest.starts_with(['-', '_']);
    }

    let word = value.trim_end_matches(['.', ':']);
    let has_digit = word.contains(|it: char| it.is_ascii_digit());

    let fits = match odds {
        Odds::Certain if word.parse::<f64>().is_ok() => word.len() >= SHORTEST_WITH_DIGIT,
        Odds::Certain => word.len() >= SHORTEST_CERTAIN,
        Odds::Likely if has_digit => word.len() >= SHORTEST_WITH_DIGIT,
        Odds::Likely => word.len() >= SHORTEST_WORD,
        Odds::Even => word.len() >= SHORTEST_WORD && has_digit && looks_generated(word),
        Odds::Unlikely if has_digit => word.len() >= SHORTEST_UNLIKELY && looks_generated(word),
        Odds::Unlikely => word.len() >= GENERATED_LENGTH && looks_generated(word),
    };

    fits && !is_stand_in(value) && !is_ordinary(word)
}

fn is_ordinary(word: &str) -> bool {
    ORDINARY_WORDS
        .iter()
        .any(|it| word.eq_ignore_ascii_case(it))
}

/// Whether a value is a placeholder, a template, an option, a path, a URL or the name of a variable.
pub fn is_stand_in(value: &str) -> bool {
    let is_format = value.starts_with('%') && (value.len() <= 2 || value.ends_with('%'));
    let is_path = ["./", "../", "~/"].iter().any(|it| value.starts_with(it))
        || FILE_ENDINGS.iter().any(|it| value.ends_with(it))
        || (value.starts_with('/') && !value.contains(['+', '=']) && !is_dense(value));

    value.starts_with(['$', '-', '{', '[', '<', '*', '.', '='])
        || value.starts_with("#{")
        || value.contains("://")
        || is_format
        || is_path
        || (value.contains('_') && value.chars().all(|it| it.is_ascii_uppercase() || it == '_'))
        || is_placeholder(value)
}

/// Whether a text begins with a name such as `HOME`.
fn names_a_variable(text: &str) -> bool {
    let start = text.as_bytes().first_chunk::<3>();

    start.is_some_and(|start| {
        start
            .iter()
            .all(|it| it.is_ascii_uppercase() || *it == b'_')
    })
}

/// Whether a word is unlike a number, an identifier, a file's name and a version.
fn looks_generated(word: &str) -> bool {
    let has_letter = word.contains(|it: char| it.is_ascii_alphabetic());
    let is_long_run = |part: &str| {
        part.len() >= SHORTEST_UNLIKELY && part.contains(|it: char| it.is_ascii_digit())
    };

    let has_parts = word.contains(['.', '/', '_', ':']);
    let has_long_run = word.split(['.', '/', '_', ':']).any(is_long_run);

    has_letter && word.is_ascii() && (!has_parts || has_long_run || is_dense(word))
}

/// Whether a word is long, and mixes both cases with digits as base64 does.
fn is_dense(word: &str) -> bool {
    let count = |is_of_kind: fn(&u8) -> bool| word.bytes().filter(is_of_kind).count();

    word.len() >= GENERATED_LENGTH
        && count(u8::is_ascii_uppercase) * 4 >= word.len()
        && count(u8::is_ascii_lowercase) > 0
        && count(u8::is_ascii_digit) > 0
}

/// Whether a word is written as a program or a file usually is.
pub fn may_be_command(word: &str) -> bool {
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit());

    word.contains('/')
        || name
            .chars()
            .all(|it| it.is_ascii_lowercase() || "._-".contains(it))
}
