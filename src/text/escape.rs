//! Keeps agent text from acting on a terminal.

use std::borrow::Cow;

/// What a terminal's control sequences, colours among them, begin with.
const SEQUENCE_START: &str = "\x1b[";
/// It takes no room, but it holds emoji together.
const ZERO_WIDTH_JOINER: char = '\u{200d}';
const TAB_AS_SPACES: &str = "    ";

/// Spells out every control and hidden character, so that what is approved is what is seen.
/// Line breaks stay, and tabs become spaces.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());

    for character in text.chars() {
        match character {
            '\n' => shown.push('\n'),
            '\t' => shown.push_str(TAB_AS_SPACES),
            _ if is_unseen(character) => {
                shown.push_str(&format!("<U+{:04X}>", u32::from(character)));
            }
            _ => shown.push(character),
        }
    }

    shown
}

/// Returns the text as one line, with escape sequences and controls dropped.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_printable_ascii = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_printable_ascii {
        return Cow::Borrowed(text);
    }

    let mut line = String::with_capacity(text.len());

    for character in anstream::adapter::strip_str(text).flat_map(str::chars) {
        if matches!(character, '\n' | '\t') {
            line.push(' ');
        } else if character == ZERO_WIDTH_JOINER || !is_unseen(character) {
            line.push(character);
        }
    }

    Cow::Owned(line)
}

/// Returns the text as [`plain`] does, but with its colours.
pub fn colours_only(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut copied = 0;

    for (start, _) in text.match_indices(SEQUENCE_START) {
        if let Some(colour) = leading_colour_code(&text[start..]) {
            kept.push_str(&plain(&text[copied..start]));
            kept.push_str(colour);
            copied = start + colour.len();
        }
    }

    kept.push_str(&plain(&text[copied..]));
    kept
}

/// Returns the colour code, such as `ESC[1;31m`, that the text begins with.
fn leading_colour_code(text: &str) -> Option<&str> {
    let after_code = text
        .strip_prefix(SEQUENCE_START)?
        .trim_start_matches(|character| matches!(character, '0'..='9' | ';'))
        .strip_prefix('m')?;

    Some(&text[..text.len() - after_code.len()])
}

/// Whether a character is a control, takes no room, or reorders its neighbours.
fn is_unseen(character: char) -> bool {
    character.is_control() || is_hidden(character)
}

fn is_hidden(character: char) -> bool {
    match character {
        // The soft hyphen, the grapheme joiner and the Arabic letter mark.
        '\u{ad}' | '\u{34f}' | '\u{61c}' => true,
        // Hangul fillers.
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => true,
        // Khmer's unwritten vowels, and Mongolian selectors.
        '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' => true,
        // Spaces and joiners of no width, separators, and changes of direction.
        '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => true,
        // Variation selectors, except the one that asks for an emoji.
        '\u{fe00}'..='\u{fe0e}' => true,
        // The byte-order mark, annotations and tags.
        '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}' => true,
        _ => false,
    }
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
}
