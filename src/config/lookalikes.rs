//! Characters that pass for TOML's own, and that come with text pasted from a page or typed in another script.

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::model::{Problem, is_invisible};
use crate::text::NO_BREAK_SPACES;

/// A character that stands where only its plain twin would do.
pub struct Lookalike {
    /// Where it is in the text, in bytes.
    pub offset: usize,
    character: char,
    guise: Guise,
}

/// What a character passes for.
#[derive(Clone, Copy, PartialEq)]
enum Guise {
    Space,
    Nothing,
    Quote(char),
    Other(char),
}

impl Guise {
    fn of(character: char) -> Option<Self> {
        let guise = match character {
            _ if character.is_ascii() => return None,
            _ if character.is_whitespace() => Self::Space,
            _ if is_invisible(character) => Self::Nothing,
            '“' | '”' | '„' | '‟' | '«' | '»' | '″' | '＂' | '「' | '」' => {
                Self::Quote('"')
            }
            '‘' | '’' | '‚' | '‛' | '′' | '＇' => Self::Quote('\''),
            '‐'..='―' | '−' => Self::Other('-'),
            '【' => Self::Other('['),
            '】' => Self::Other(']'),
            '、' => Self::Other(','),
            '。' => Self::Other('.'),
            _ => Self::Other(plain_form(character)?),
        };

        Some(guise)
    }
}

/// Returns the one ASCII character of which this is a form, as `=` is of the full-width `＝`.
fn plain_form(character: char) -> Option<char> {
    let text = character.to_string();
    let plain = ComposingNormalizerBorrowed::new_nfkc().normalize(&text);

    match plain.as_bytes() {
        [byte] => Some(char::from(*byte)),
        _ => None,
    }
}

impl Lookalike {
    fn at(offset: usize, character: char) -> Option<Self> {
        Some(Self {
            offset,
            character,
            guise: Guise::of(character)?,
        })
    }

    /// Names the character, and says what to do about it and about the `others` that the file has.
    pub fn problem(&self, others: usize) -> Problem {
        let character = self.character;
        let code = format!("U+{:04X}", u32::from(character));

        let name = match self.guise {
            Guise::Space if NO_BREAK_SPACES.contains(&character) => "a no-break space".to_owned(),
            Guise::Space if character == '\u{3000}' => "a full-width space".to_owned(),
            Guise::Space => "a Unicode space".to_owned(),
            Guise::Nothing => "an invisible, zero-width character".to_owned(),
            Guise::Quote(_) => format!("a curly quote, {character}"),
            Guise::Other('-') => format!("a typographic dash, {character}"),
            Guise::Other(_) => format!("a full-width or look-alike character, {character}"),
        };

        let mut help = match self.guise {
            Guise::Space => "replace it with a plain space".to_owned(),
            Guise::Nothing => "delete it, or type the line again".to_owned(),
            Guise::Quote(plain) => format!("replace it with a straight quote, {plain}"),
            Guise::Other(plain) => format!("replace it with a plain `{plain}`"),
        };
        if others > 0 {
            help += &format!("; the file has {others} more outside its strings and comments");
        }

        Problem::new(format!(
            "there is {name} ({code}) here, which TOML does not accept"
        ))
        .with_help(help)
    }
}

/// Returns the look-alikes outside strings and comments, and each that should have closed a string.
pub fn lookalikes(text: &str) -> Vec<Lookalike> {
    let mut found = Vec::new();
    let mut offset = 0;

    while let Some(character) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let line = || rest.lines().next().unwrap_or_default();

        offset += match character {
            '#' => line().len(),
            '"' | '\'' => string_length(rest).unwrap_or_else(|| {
                found.extend(last_quote(line(), offset));
                line().len()
            }),
            _ => {
                found.extend(Lookalike::at(offset, character));
                character.len_utf8()
            }
        };
    }

    found
}

/// Returns the length of the string with which `text` begins, unless it is never closed.
fn string_length(text: &str) -> Option<usize> {
    let quotes = ["\"\"\"", "'''", "\"", "'"];
    let quote = quotes.into_iter().find(|quote| text.starts_with(quote))?;
    let is_multi_line = quote.len() > 1;

    let mut characters = text.char_indices().skip(quote.len());
    while let Some((place, character)) = characters.next() {
        if text[place..].starts_with(quote) {
            // A multi-line string may end with quotes of its own.
            let run = text[place..].chars().take_while(|it| *it == character);

            return Some(place + if is_multi_line { run.count() } else { 1 });
        }

        if character == '\n' && !is_multi_line {
            return None;
        }
        if character == '\\' && quote.starts_with('"') {
            characters.next();
        }
    }

    None
}

/// Returns the last curly quote of a line that begins at `offset`.
fn last_quote(line: &str, offset: usize) -> Option<Lookalike> {
    line.char_indices()
        .filter_map(|(place, character)| Lookalike::at(offset + place, character))
        .rfind(|found| matches!(found.guise, Guise::Quote(_)))
}

#[cfg(test)]
mod tests {
    use crate::config::{Context, parse};

    fn complaint(config: &str) -> String {
        let context = Context::of(Default::default());

        parse(config, None, &context).unwrap_err().to_string()
    }

    #[test]
    fn a_no_break_space_is_named_with_its_place_and_remedy() {
        assert_eq!(
            complaint("[agents.a]\ncommand =\u{a0}\"x\"\n\u{a0}every = '1m'"),
            "config:2:10: there is a no-break space (U+00A0) here, which TOML does not accept\n\
             help: replace it with a plain space; the file has 1 more outside its strings and comments"
        );
    }

    #[test]
    fn each_of_its_kin_is_named() {
        let cases = [
            ("command\u{3000}= 'x'", "2:8: there is a full-width space"),
            ("command = 'x'\u{2003}", "2:14: there is a Unicode space"),
            ("\u{200b}command = 'x'", "2:1: there is an invisible"),
            ("\u{feff}command = 'x'", "2:1: there is an invisible"),
            ("command = “x”", "2:11: there is a curly quote, “"),
            ("command = \"x y”", "2:15: there is a curly quote, ”"),
            ("command = ['é'，'y']", "2:15: there is a full-width"),
            ("command ＝ 'x'", "a plain `=`"),
        ];

        for (line, expected) in cases {
            let complaint = complaint(&format!("[agents.a]\n{line}\n"));

            assert!(complaint.contains(expected), "{complaint}");
        }
    }

    #[test]
    fn one_in_a_string_or_a_comment_is_legal_and_never_blamed() {
        let legal = "# “a”\u{a0}it's\n[agents.a]\ncommand = \"echo \\\"\u{a0}“\" # ＝\n\
                     prompt = '''\n\u{a0}'x''''\n";

        assert!(parse(legal, None, &Context::of(Default::default())).is_ok());
        assert!(complaint(&format!("{legal}evry = 1")).contains("unknown key `evry`"));
    }

    #[test]
    fn a_code_fence_that_was_pasted_with_the_config_is_named() {
        assert!(complaint("```toml\n[agents.a]\n```").contains("a Markdown code fence"));
    }

    #[test]
    fn an_earlier_mistake_comes_first() {
        assert!(complaint("[agents.a\ncommand =\u{a0}'x'").starts_with("config:1:"));
    }
}
