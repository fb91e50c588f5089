//! The strings of a parser's own tests, which are the best samples of what it reads.

use regex::bytes::Regex;

/// A raw string, a character that would pass for a quote, or a plain string.
const LITERAL: &str = r##"(?s-u)r#"(?<raw>.*?)"#|'\\?"'|"(?<plain>(?:[^"\\]|\\.)*)""##;

/// Shorter strings are mostly names and expected values.
const SHORTEST: usize = 6;

/// Returns the string literals in the text of some Rust files.
pub fn literals_in(sources: &[&str]) -> Vec<String> {
    let pattern = Regex::new(LITERAL).unwrap();
    let text_of = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let mut literals = Vec::new();

    for source in sources {
        for found in pattern.captures_iter(source.as_bytes()) {
            if let Some(raw) = found.name("raw") {
                literals.push(text_of(raw.as_bytes()));
            } else if let Some(plain) = found.name("plain") {
                literals.push(unescaped(&text_of(plain.as_bytes())));
            }
        }
    }

    literals.retain(|literal| literal.len() >= SHORTEST);
    assert!(!literals.is_empty(), "the sources have no samples");

    literals
}

/// Only the usual escapes are read. Any other stands for its letter.
fn unescaped(literal: &str) -> String {
    let mut text = String::new();
    let mut characters = literal.chars().peekable();

    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }

        match characters.next() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('0') => text.push('\0'),
            Some('\n') => while characters.next_if(|it| it.is_whitespace()).is_some() {},
            other => text.extend(other),
        }
    }

    text
}
