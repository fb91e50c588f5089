//! Replaces secrets: the values that we know, and well-known token shapes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};
use sha2::{Digest, Sha256};

use super::{colours_only, is_secret_name, plain, secrets_in_url};
use crate::model::{MASK, Object, TextVisitor, words};

/// A guessed secret shorter than this is more likely a flag, such as `true`.
const SHORTEST_GUESS: usize = 6;
const SHORTEST_DECLARED: usize = 3;
/// How much of a secret's start is worth hiding at the end of an unfinished line.
const SHORTEST_START: usize = 3;

/// Every shape below holds one of these, so most text never meets the regex.
const SHAPE_HINTS: &[&str] = &[
    "sk-",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "AKIA",
    "AIza",
    "eyJ",
    "earer ",
    "PRIVATE KEY",
];

static SHAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let shapes = [
        r"\bsk-[\w-]{20,}",
        r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{20,}",
        r"\bAKIA[0-9A-Z]{16}",
        r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
        r"\b[Bb]earer ([\w.~+/=-]{16,})",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----([\w\s+/=\\]{32,})",
    ];
    RegexBuilder::new(&shapes.join("|"))
        .unicode(false)
        .build()
        .ok()
});

#[derive(Clone, Debug)]
pub struct Masker {
    /// Every spelling of every known secret.
    known: BTreeSet<String>,
    /// Finds the hints, and then the known spellings.
    finder: Option<AhoCorasick>,
}

impl Default for Masker {
    fn default() -> Self {
        Self {
            known: BTreeSet::new(),
            finder: AhoCorasick::new(SHAPE_HINTS).ok(),
        }
    }
}

impl Masker {
    /// Learns the values of variables that are `declared` secret, or named as if they were.
    pub fn learn_variables<'a>(
        &mut self,
        variables: impl IntoIterator<Item = (&'a String, &'a String)>,
        declared: &[String],
    ) {
        let mut secrets = Vec::new();
        for (name, value) in variables {
            if declared.contains(name) || (is_secret_name(name) && value.len() >= SHORTEST_GUESS) {
                secrets.push(value.as_str());
            }
            secrets.extend(
                secrets_in_url(value)
                    .into_iter()
                    .filter(|it| it.len() >= SHORTEST_GUESS),
            );
        }
        self.learn(secrets);
    }

    pub fn learn<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>) {
        let before = self.known.len();
        for secret in secrets
            .into_iter()
            .map(str::trim)
            .filter(|secret| secret.len() >= SHORTEST_DECLARED)
        {
            self.known.extend(spellings(secret));
        }
        if self.known.len() != before {
            let patterns = SHAPE_HINTS
                .iter()
                .copied()
                .chain(self.known.iter().map(String::as_str));
            self.finder = AhoCorasick::new(patterns).ok();
        }
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.contains('\x1b') {
            let bare = anstream::adapter::strip_str(text).to_string();
            // Colour codes can split a secret. Text that holds one loses its colours.
            if let Cow::Owned(masked) = self.mask_bare(&bare) {
                return Cow::Owned(masked);
            }
        }
        self.mask_bare(text)
    }

    /// One line of a tail. `cut` says that its start is missing, and `unfinished` that its end is.
    pub fn tail_line(&self, bytes: &[u8], cut: bool, unfinished: bool) -> String {
        let text = String::from_utf8_lossy(bytes);
        // A carriage return starts the line again, as a progress bar does.
        let text = text
            .trim_end_matches('\r')
            .rsplit('\r')
            .next()
            .unwrap_or_default();
        let line = self.mask(&colours_only(text)).into_owned();
        if !cut && !unfinished {
            return line;
        }
        let bare = plain(&line);
        let start = if cut { self.broken_start(&bare) } else { 0 };
        let end = if unfinished {
            self.broken_end(&bare[start..]) + start
        } else {
            bare.len()
        };
        if (start, end) == (0, bare.len()) && !cut {
            line
        } else {
            format!("{}{}", if cut { "…" } else { "" }, &bare[start..end])
        }
    }

    /// Where the text is safe from, if it may begin in the middle of a secret.
    fn broken_start(&self, text: &str) -> usize {
        let ends = self
            .known
            .iter()
            .flat_map(|secret| secret.char_indices().map(|(at, _)| &secret[at..]));
        let known = ends
            .filter(|end| text.starts_with(end))
            .map(str::len)
            .max()
            .unwrap_or(0);
        let word = text
            .bytes()
            .take(256)
            .take_while(|byte| byte.is_ascii_graphic())
            .count();
        known.max(word.min(text.len() / 2))
    }

    /// Where the text is safe until, if it may end in the middle of a secret.
    fn broken_end(&self, text: &str) -> usize {
        let starts = self
            .known
            .iter()
            .flat_map(|secret| secret.char_indices().map(|(at, _)| &secret[..at]));
        let known = starts.filter(|start| start.len() >= SHORTEST_START && text.ends_with(start));
        let word = text
            .rsplit([' ', '=', '"', '\'', ':'])
            .next()
            .unwrap_or_default();
        let shaped = SHAPE_HINTS
            .iter()
            .any(|hint| word.starts_with(hint))
            .then_some(word);
        text.len() - known.chain(shaped).map(str::len).max().unwrap_or(0)
    }

    fn mask_bare<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(finder) = &self.finder else {
            return Cow::Borrowed(MASK);
        };
        if !finder.is_match(text) {
            return Cow::Borrowed(text);
        }
        let (hints, known): (Vec<_>, Vec<_>) = finder
            .find_overlapping_iter(text)
            .partition(|found| found.pattern().as_usize() < SHAPE_HINTS.len());
        let mut spans: Vec<_> = known.iter().map(aho_corasick::Match::range).collect();
        if let Some(shapes) = (!hints.is_empty()).then(|| SHAPES.as_ref()).flatten() {
            let found = shapes.captures_iter(text.as_bytes());
            let tokens = found.filter_map(|groups| groups.iter().flatten().last());
            spans.extend(
                tokens
                    .filter(|token| !is_phrase(token.as_bytes()))
                    .map(|token| token.range()),
            );
        }
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_by_key(|span| span.start);
        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for span in spans {
            if span.start >= done {
                masked.push_str(&text[done..span.start]);
                masked.push_str(MASK);
            }
            done = done.max(span.end);
        }
        Cow::Owned(masked + &text[done..])
    }
}

impl TextVisitor for Masker {
    fn text(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    fn name(&self, name: &mut String) {
        if let Cow::Owned(masked) = self.mask(name) {
            *name = format!("{masked}~{}", words::hex(&Sha256::digest(&name)[..4]));
        }
    }

    fn object(&self, object: &mut Object) {
        for value in object.values_mut() {
            self.value(value);
        }
        if object
            .keys()
            .any(|key| matches!(self.mask(key), Cow::Owned(_)))
        {
            *object = std::mem::take(object)
                .into_iter()
                .map(|(key, value)| (self.mask(&key).into_owned(), value))
                .collect();
        }
    }
}

/// Short words, as in `sk-learn-pipeline-tutorial-2`, are no key.
fn is_phrase(token: &[u8]) -> bool {
    let is_word = |word: &[u8]| {
        word.len() <= 14
            && (word.iter().all(u8::is_ascii_lowercase)
                || word.len() <= 4 && word.iter().all(u8::is_ascii_digit))
    };
    token.starts_with(b"sk-") && token.split(|byte| b"-_".contains(byte)).all(is_word)
}

/// A secret as it is, escaped for JSON in the usual ways, percent-encoded, and line by line.
fn spellings(secret: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let escaped = |also: &str| -> String {
        let unit = |unit: u16| match char::from_u32(unit.into()) {
            Some(c) if c.is_ascii() && !also.contains(c) => c.to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        json.encode_utf16().map(unit).collect()
    };
    let percent = |byte: u8| match byte {
        b'-' | b'_' | b'.' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut all = vec![
        secret.into(),
        json.into(),
        json.replace('/', "\\/"),
        escaped(""),
        escaped("<>&"),
    ];
    all.push(secret.bytes().map(percent).collect());
    all.push(
        secret
            .encode_utf16()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect(),
    );
    all.push(
        secret
            .encode_utf16()
            .map(|unit| format!("\\u{unit:04X}"))
            .collect(),
    );
    all.extend(
        secret
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= 8)
            .map(String::from),
    );
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "hunter/2\"pässword";

    fn masker() -> Masker {
        let mut masker = Masker::default();
        masker.learn([SECRET]);
        masker
    }

    #[test]
    fn known_values_are_masked_however_they_are_spelt() {
        for spelling in [
            SECRET,
            "hunter\x1b[31m/2\"päss\x1b[0mword",
            r#"hunter/2\"pässword"#,
            r#"hunter\/2\"pässword"#,
            r#"hunter/2\"p\u00e4ssword"#,
            "hunter%2F2%22p%C3%A4ssword",
            &SECRET
                .chars()
                .map(|c| format!("\\u{:04x}", u32::from(c)))
                .collect::<String>(),
        ] {
            assert_eq!(masker().mask(&format!("a {spelling} b")), "a [masked] b");
        }
    }

    #[test]
    fn token_shapes_are_masked_unasked() {
        let masker = Masker::default();
        let token = "a1".repeat(15);
        assert_eq!(
            masker.mask(&format!("key sk-ant-{token}.")),
            "key [masked]."
        );
        assert_eq!(masker.mask(&format!("Bearer {token}")), "Bearer [masked]");
        for prose in [
            "a task-based-approach-to-everything",
            "docs/sk-learn-pipeline-tutorial-2.md",
        ] {
            assert_eq!(masker.mask(prose), prose);
        }
    }

    #[test]
    fn overlapping_secrets_leave_nothing_between_them() {
        let mut masker = Masker::default();
        masker.learn(["abcdefgh", "efghijkl"]);
        assert_eq!(masker.mask("abcdefghijkl"), "[masked]");
    }

    #[test]
    fn a_secret_broken_by_either_end_of_a_line_is_hidden() {
        assert_eq!(masker().tail_line(b"login hunter/2", false, true), "login ");
        assert_eq!(
            masker().tail_line("2\"pässword ok".as_bytes(), true, false),
            "… ok"
        );
        assert_eq!(
            masker().tail_line(b"Continue? [y/N]", false, true),
            "Continue? [y/N]"
        );
    }
}
