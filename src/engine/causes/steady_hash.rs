//! Hashes a step without the numbers that change by themselves, such as times and pids.
//!
//! Other numbers stay, since a count may show progress.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

/// Of a long text, this much at each end is compared.
const COMPARED_BYTES: usize = 16 << 10;

/// A hexadecimal number this long, with its `0x`, is an address in memory.
const POINTER_LENGTH: usize = 10;

/// The digits in a count of seconds, milliseconds, microseconds or nanoseconds since 1970.
const EPOCH_DIGITS: &[usize] = &[10, 13, 16, 19];

/// The digits in each part of a date.
const DATE_SHAPE: [usize; 3] = [4, 2, 2];

/// A byte that no UTF-8 text holds, to mark where a text ends.
const END_OF_TEXT: u8 = 0xFF;

/// A number that follows one of these words changes by itself.
const LABELS: &[&str] = &[
    "pid",
    "ppid",
    "process",
    "elapsed",
    "duration",
    "took",
    "time",
    "timestamp",
    "uptime",
    "ms",
    "ts",
];

/// So does one that is followed by one of these.
const UNITS: &[&str] = &[
    "ns", "us", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute",
    "minutes", "h",
];

/// Which of a step's texts a number is in.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

/// A run of digits and their punctuation, with the text on either side of it.
struct Number<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

/// A hash that is the same for two steps that differ only in such numbers.
pub fn steady_hash(tool: &str, input: &str, output: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();

    tool.hash(&mut hasher);
    hash_ends(input, Side::Input, &mut hasher);
    hash_ends(output, Side::Output, &mut hasher);

    hasher.finish()
}

fn hash_ends(text: &str, side: Side, hasher: &mut impl Hasher) {
    if text.len() <= 2 * COMPARED_BYTES {
        return hash_text(text, side, hasher);
    }

    let start_ends = text.floor_char_boundary(COMPARED_BYTES);
    let end_starts = text.ceil_char_boundary(text.len() - COMPARED_BYTES);

    hash_text(&text[..start_ends], side, hasher);
    hash_text(&text[end_starts..], side, hasher);
}

fn hash_text(text: &str, side: Side, hasher: &mut impl Hasher) {
    let mut rest = text;

    while let Some(number) = first_number(rest) {
        hasher.write(number.before.as_bytes());

        if !changes_by_itself(&number, side) {
            hasher.write(number.digits.as_bytes());
        }

        rest = number.after;
    }

    hasher.write(rest.as_bytes());
    hasher.write(&[END_OF_TEXT]);
}

fn first_number(text: &str) -> Option<Number<'_>> {
    let start = text.bytes().position(|byte| byte.is_ascii_digit())?;
    let (before, from_number) = text.split_at(start);

    let after = match from_number.strip_prefix("0x") {
        Some(hex) => hex.trim_start_matches(|it: char| it.is_ascii_hexdigit()),
        None => {
            from_number.trim_start_matches(|it: char| it.is_ascii_digit() || ".:-".contains(it))
        }
    };

    Some(Number {
        before,
        digits: from_number.strip_suffix(after)?,
        after,
    })
}

fn changes_by_itself(number: &Number, side: Side) -> bool {
    let digits = number.digits.trim_end_matches(['.', ':', '-']);

    let is_pointer = digits.starts_with("0x") && digits.len() >= POINTER_LENGTH;
    // `main.rs:12:34` is a place, and not a time.
    let is_time = is_clock(digits) && !number.before.ends_with(':');
    // A date or a long number that the agent passes is what it works on.
    let is_stamp = side == Side::Output && (is_date(digits) || is_epoch(digits));

    is_pointer || is_time || is_stamp || has_label(number.before) || has_unit(number.after)
}

/// How many digits each part begins with.
fn shape(digits: &str, separator: char) -> Vec<usize> {
    let leading_digits = |part: &str| part.find(['.', '-']).unwrap_or(part.len());

    digits.split(separator).map(leading_digits).collect()
}

fn is_clock(digits: &str) -> bool {
    digits.contains(':') && matches!(shape(digits, ':')[..], [1 | 2, 2, ..])
}

fn is_date(digits: &str) -> bool {
    digits.contains('-') && shape(digits, '-') == DATE_SHAPE
}

fn is_epoch(digits: &str) -> bool {
    let whole_digits = digits.find('.').unwrap_or(digits.len());

    digits.starts_with('1') && EPOCH_DIGITS.contains(&whole_digits)
}

fn has_label(before: &str) -> bool {
    let up_to_label = before.trim_end_matches([' ', '=', ':', '"', '#']);
    let label = up_to_label.rsplit(is_not_a_letter).next();

    label.is_some_and(|word| is_one_of(word, LABELS))
}

fn has_unit(after: &str) -> bool {
    let from_unit = after.strip_prefix(' ').unwrap_or(after);
    let unit = from_unit.split(is_not_a_letter).next();

    unit.is_some_and(|word| is_one_of(word, UNITS))
}

fn is_not_a_letter(character: char) -> bool {
    !character.is_ascii_alphabetic()
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}
