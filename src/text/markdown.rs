//! Keeps agent text from acting on a Markdown reader, with no more escapes than that takes.

use super::escape::plain;

/// What a chat service may act on even between backticks.
const UNSAFE_IN_CODE: [&str; 5] = ["<", "@", "](", "://", "\\"];

/// What follows the text of a link or an image, or the label of a reference to one.
const LINK_MIDDLES: [&str; 3] = ["](", "][", "]:"];

/// What makes a task, an alert or a footnote of the line that begins with it.
const BRACKETED_OPENERS: [&str; 5] = ["[ ]", "[x]", "[X]", "[!", "[^"];

/// Returns the text as one line in which nothing is a heading, a link, HTML, emphasis or a mention.
/// Harmless code between backticks stays code.
pub fn markdown(text: &str) -> String {
    let line = plain(text);
    let line = line.trim();

    let mut escaped = String::with_capacity(line.len());
    let mut index = 0;

    while let Some(character) = line[index..].chars().next() {
        let before = &line[..index];

        if let Some(code) = code_at_start(&line[index..])
            && !before.ends_with('`')
        {
            escaped.push_str(code);
            index += code.len();
            continue;
        }

        index += character.len_utf8();
        if has_meaning(line, before, character, &line[index..]) {
            escaped.push('\\');
        }
        escaped.push(character);
    }

    escaped
}

/// Returns the harmless code that the text begins with, in its single backticks.
fn code_at_start(text: &str) -> Option<&str> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;

    let is_unsafe = UNSAFE_IN_CODE.iter().any(|it| code.contains(it));
    if code.is_empty() || after.starts_with('`') || is_unsafe {
        return None;
    }

    Some(&text[..text.len() - after.len()])
}

/// Whether a character of `line` could be taken for markup, given what stands on each side of it.
fn has_meaning(line: &str, before: &str, character: char, after: &str) -> bool {
    let previous = before.chars().next_back();
    let next = after.chars().next();
    let is_first = before.is_empty();
    let ends_a_word = next.is_none_or(|next| next == ' ');

    match character {
        '`' => true,
        '\\' => next.is_none_or(|next| next.is_ascii_punctuation()),
        '*' => previous != Some(' ') || next != Some(' '),
        '_' => !(is_in_word(previous) && is_in_word(next)),
        // One that follows a space can open a strike-through, but nothing is left to close it.
        '~' => previous.is_some_and(|it| it != ' ') || ends_a_word || next == Some('~'),
        '[' | ']' => has_link(line),
        '<' => !ends_a_word,
        '>' => is_first || before.contains('<'),
        '&' => after.split(' ').next().is_some_and(|it| it.contains(';')),
        '@' => !ends_a_word,
        // It would make a link, as in `http://`, or a table's rule, as in `:--`.
        ':' => after.starts_with("//") || (is_first && next == Some('-')),
        '.' if ends_with_www(before) => true,
        '.' | ')' => is_number(before) && ends_a_word,
        '#' | '|' => is_first,
        '-' | '+' | '=' => is_first && (ends_a_word || after.starts_with([character, '|', ':'])),
        _ => false,
    }
}

fn has_link(line: &str) -> bool {
    LINK_MIDDLES.iter().any(|middle| line.contains(middle))
        || BRACKETED_OPENERS.iter().any(|it| line.starts_with(it))
}

fn ends_with_www(text: &str) -> bool {
    let end = text.as_bytes().last_chunk::<3>();

    end.is_some_and(|end| end.eq_ignore_ascii_case(b"www"))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_word(character: Option<char>) -> bool {
    character.is_some_and(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agent_text_stays_text() {
        let cases = [
            ("![x](http://e.test)", r"!\[x\](http\://e.test)"),
            ("[x]: e.test", r"\[x\]: e.test"),
            ("<b>bold</b> &lt;", r"\<b\>bold\</b\> \&lt;"),
            ("  # heading\n# two", r"\# heading # two"),
            ("@all WWW.e.test", r"\@all WWW\.e.test"),
            ("*a* _b_ ~~c~~", r"\*a\* \_b\_ \~\~c\~\~"),
            ("```sh", r"\`\`\`sh"),
            ("`<!channel>`", r"\`\<!channel\>\`"),
            (r"\`a` <i>", r"\\`a` \<i\>"),
            ("> quote", r"\> quote"),
            ("| --- |", r"\| --- |"),
            ("===", r"\==="),
            ("1. one", r"1\. one"),
            ("\x1b[2Jclear\x07", "clear"),
        ];

        for (text, escaped) in cases {
            assert_eq!(markdown(text), escaped);
        }
    }

    #[test]
    fn what_is_harmless_is_left_as_it_is() {
        for text in [
            "review_lesson 1.5",
            "Run `dogwatch start my_*` again (#12).",
            "~$1.50 + unknown, and ~$2",
            "+3 -1, a > b, 2 * 3, x | y, R&D, a < b",
            r"the key [masked] in C:\temp",
        ] {
            assert_eq!(markdown(text), text);
        }
    }
}
