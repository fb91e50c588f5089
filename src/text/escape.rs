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
            _ if is_unseen(character) => shown.push_str(&spelt_out(character)),
            _ => shown.push(character),
        }
    }

    shown
}

/// Spells out what [`visible`] does, in text for another program to show. Tabs and joined emoji stay.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());

    for character in text.chars() {
        if is_unseen(character) && !matches!(character, '\n' | '\t' | ZERO_WIDTH_JOINER) {
            shown.push_str(&spelt_out(character));
        } else {
            shown.push(character);
        }
    }

    shown
}

fn spelt_out(character: char) -> String {
    format!("<U+{:04X}>", u32::from(character))
}

/// Escapes the controls and hidden characters that JSON allows as they are. It parses to the same value.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |character: char| character > '~' && is_unseen(character);
    if !json.contains(needs_escape) {
        return Cow::Borrowed(json);
    }

    let mut escaped = String::with_capacity(json.len());

    for character in json.chars() {
        if needs_escape(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                escaped.push_str(&format!("\\u{unit:04x}"));
            }
        } else {
            escaped.push(character);
        }
    }

    Cow::Owned(escaped)
}

/// Returns the text without its colour codes, and with all else.
pub fn without_colours(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut copied = 0;

    for (start, _) in text.match_indices(SEQUENCE_START) {
        if let Some(colour) = leading_colour_code(&text[start..]) {
            kept.push_str(&text[copied..start]);
            copied = start + colour.len();
        }
    }

    kept + &text[copied..]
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
pub fn is_unseen(character: char) -> bool {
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
    fn inert_json_has_the_same_value() {
        let value = serde_json::json!(["é\u{7f}\u{9b}\u{202e}\u{e0041}"]);
        let json = inert_json(&value.to_string()).into_owned();

        assert_eq!(json, r#"["é\u007f\u009b\u202e\udb40\udc41"]"#);
        assert_eq!(json.parse::<serde_json::Value>().unwrap(), value);
    }

    #[test]
    fn only_colours_survive_in_a_tail() {
        let line = "\x1b]0;title\x07\x1b[2J\x1b[31mred\x1b[0m\x07\u{9b} end";

        assert_eq!(colours_only(line), "\x1b[31mred\x1b[0m end");
        assert_eq!(plain(line), "red end");
    }
}
