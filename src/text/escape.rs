//! Keeps agent text from acting on a terminal or a Markdown reader.

use std::borrow::Cow;
use std::fmt::Write;

/// Characters that take no room, or reorder their neighbours.
fn is_hidden(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0e}' | '\u{feff}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

/// Spells out every control and hidden character, so that what is approved is what is seen.
/// Line breaks stay, and tabs become spaces.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => shown.push(c),
            '\t' => shown.push_str("    "),
            c if c.is_control() || is_hidden(c) => _ = write!(shown, "<U+{:04X}>", u32::from(c)),
            c => shown.push(c),
        }
    }
    shown
}

/// One line, with escape sequences and controls dropped.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Cow::Borrowed(text);
    }
    let stripped = anstream::adapter::strip_str(text).flat_map(str::chars);
    let spaced = stripped.map(|c| if matches!(c, '\n' | '\t') { ' ' } else { c });
    // The joiner holds emoji together.
    Cow::Owned(
        spaced
            .filter(|&c| c == '\u{200d}' || !(c.is_control() || is_hidden(c)))
            .collect(),
    )
}

/// As [`plain`], but colours are kept.
pub fn colours_only(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    let mut from = 0;
    while let Some(start) = rest[from..].find("\x1b[").map(|at| from + at) {
        let digits = rest[start + 2..]
            .bytes()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b';'))
            .count();
        from = start + 2 + digits;
        if rest[from..].starts_with('m') {
            kept.push_str(&plain(&rest[..start]));
            kept.push_str(&rest[start..=from]);
            (rest, from) = (&rest[from + 1..], 0);
        }
    }
    kept + &plain(rest)
}

/// One line in which nothing is Markdown, HTML, a mention or an automatic link.
pub fn markdown(text: &str) -> String {
    let text: Vec<char> = plain(text).chars().collect();
    let mut escaped = String::with_capacity(text.len());
    for (at, &c) in text.iter().enumerate() {
        let before = &text[..at];
        let word = |c: Option<&char>| c.is_some_and(|c| c.is_alphanumeric());
        let special = match c {
            '_' => !(word(before.last()) && word(text.get(at + 1))),
            ':' => text.get(at + 1) == Some(&'/'),
            '.' => {
                before.ends_with(&['w'; 3])
                    || (before.iter().all(char::is_ascii_digit) && !word(text.get(at + 1)))
            }
            '-' | '+' | '=' => at == 0,
            c => "\\`*[]<>|#~&@".contains(c),
        };
        if special {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_approval_shows_what_would_be_hidden() {
        assert_eq!(
            visible("ls\u{202e}\x1b[2K\r\u{200b}"),
            "ls<U+202E><U+001B>[2K<U+000D><U+200B>"
        );
    }

    #[test]
    fn only_colours_survive_in_a_tail() {
        let line = "\x1b]0;title\x07\x1b[2J\x1b[31mred\x1b[0m\x07\u{9b} end";
        assert_eq!(colours_only(line), "\x1b[31mred\x1b[0m end");
        assert_eq!(plain(line), "red end");
    }

    #[test]
    fn agent_text_stays_text_in_markdown() {
        assert_eq!(
            markdown("![x](http://e.test) <b>|\n# h"),
            r"!\[x\](http\://e.test) \<b\>\| \# h"
        );
        assert_eq!(markdown("review_lesson 1.5"), "review_lesson 1.5");
    }
}
