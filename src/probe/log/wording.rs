//! Reduces an error to the words that stay the same each time it comes.

use crate::text::Pattern;

/// How much of an error's wording is compared.
const WORDING_BYTES: usize = 300;

/// In a script that may have no spaces, each character is a word.
static WORD: Pattern = Pattern::any_of(&[r"[a-z0-9]+", r"(?u-i:[^\x00-\x7f])"]);

/// The names of months and days, which a stamp may have.
static CALENDAR_WORD: Pattern = Pattern::any_of(&[
    r"^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|am|pm)$",
]);

/// Returns a line's words, less those that differ each time: numbers, ids and dates.
pub fn of(line: &str) -> String {
    let words = WORD.find_all(line).map(|found| found.whole());
    let mut wording = String::new();

    for word in words.filter(|word| is_steady(word)) {
        wording.push_str(word);
        wording.push(' ');

        if wording.len() >= WORDING_BYTES {
            break;
        }
    }

    wording
}

fn is_steady(word: &str) -> bool {
    // Part of an id may happen to have no digit.
    let is_hexadecimal = word.bytes().all(|byte| byte.is_ascii_hexdigit());

    word.chars().all(char::is_alphabetic) && !is_hexadecimal && !CALENDAR_WORD.is_in(word)
}
