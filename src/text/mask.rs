//! Replaces secrets: the values that we know, and well-known token shapes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use sha2::{Digest, Sha256};

use super::escape::{colours_only, plain};
use super::secrets::{is_secret_name, secrets_in_url};
use super::shapes;
use super::spellings::spellings;
use crate::model::{MASK, Object, TextVisitor, words};

/// A guessed secret shorter than this is more likely a flag, such as `true`.
const SHORTEST_GUESS: usize = 6;
/// Hiding anything shorter would hide parts of most words.
const SHORTEST_DECLARED: usize = 3;
/// How much of a secret's start is worth hiding at the end of an unfinished line.
const SHORTEST_START: usize = 3;
/// How much of the first word of a line without its start may be the end of a token.
const LONGEST_TOKEN_END: usize = 256;
/// What a token follows, in a command or a config.
const BEFORE_A_TOKEN: [char; 5] = [' ', '=', '"', '\'', ':'];
/// How much of a masked name's hash is shown: enough to keep two names apart.
const NAME_HASH_BYTES: usize = 4;

/// Which ends of a line were not seen. Either may have split a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Missing {
    pub start: bool,
    pub end: bool,
}

impl Missing {
    /// The line is whole.
    pub const NOTHING: Self = Self {
        start: false,
        end: false,
    };
}

/// Hides the secrets that it has learnt, and anything shaped like a token.
#[derive(Clone, Debug)]
pub struct Masker {
    /// Every spelling of every known secret.
    known: BTreeSet<String>,
    /// Finds the hints of token shapes, and then the known spellings. If it cannot be built, all text is masked.
    finder: Option<AhoCorasick>,
}

impl Default for Masker {
    fn default() -> Self {
        let known = BTreeSet::new();
        let finder = finder_for(&known);

        Self { known, finder }
    }
}

impl Masker {
    /// Learns the values of variables that are `declared` secret or named as if they were, and the credentials in
    /// any that is a URL.
    pub fn learn_variables<'a>(
        &mut self,
        variables: impl IntoIterator<Item = (&'a String, &'a String)>,
        declared: &[String],
    ) {
        let mut secrets = Vec::new();

        for (name, value) in variables {
            let looks_secret = is_secret_name(name) && value.len() >= SHORTEST_GUESS;
            if looks_secret || declared.contains(name) {
                secrets.push(value.as_str());
            }

            for credential in secrets_in_url(value) {
                if credential.len() >= SHORTEST_GUESS {
                    secrets.push(credential);
                }
            }
        }

        self.learn(secrets);
    }

    /// Learns these secrets, in all their spellings.
    pub fn learn<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>) {
        let known_before = self.known.len();

        for secret in secrets.into_iter().map(str::trim) {
            if secret.len() >= SHORTEST_DECLARED {
                self.known.extend(spellings(secret));
            }
        }

        if self.known.len() != known_before {
            self.finder = finder_for(&self.known);
        }
    }

    /// Returns the text with its secrets replaced. Text that holds none is borrowed.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // Colour codes can split a secret, so text that holds one loses its colours.
        if text.contains('\x1b') {
            let colourless = anstream::adapter::strip_str(text).to_string();

            if let Cow::Owned(masked) = self.mask_as_written(&colourless) {
                return Cow::Owned(masked);
            }
        }

        self.mask_as_written(text)
    }

    /// Returns one line of a tail, masked and with no control but colours.
    ///
    /// What may be part of a secret is dropped from an end that is `missing`.
    pub fn tail_line(&self, bytes: &[u8], missing: Missing) -> String {
        let text = String::from_utf8_lossy(bytes);
        let coloured = colours_only(last_overwrite(&text));
        let line = self.mask(&coloured).into_owned();

        if missing == Missing::NOTHING {
            return line;
        }

        let colourless = plain(&line);
        let mut safe: &str = &colourless;

        if missing.start {
            safe = &safe[self.unsafe_start_length(safe)..];
        }
        if missing.end {
            safe = &safe[..safe.len() - self.unsafe_end_length(safe)];
        }

        if missing.start {
            format!("…{safe}")
        } else if safe.len() < colourless.len() {
            safe.to_owned()
        } else {
            line
        }
    }

    /// Returns how many bytes at the start of the text may be the end of a secret.
    fn unsafe_start_length(&self, text: &str) -> usize {
        // The end of a token has no shape, so the first word goes, unless it is most of the line.
        let first_word = text
            .bytes()
            .take(LONGEST_TOKEN_END)
            .take_while(u8::is_ascii_graphic);
        let mut longest = first_word.count().min(text.len() / 2);

        for secret in &self.known {
            for (index, _) in secret.char_indices() {
                let secret_end = &secret[index..];

                if text.starts_with(secret_end) {
                    longest = longest.max(secret_end.len());
                }
            }
        }

        longest
    }

    /// Returns how many bytes at the end of the text may be the start of a secret.
    fn unsafe_end_length(&self, text: &str) -> usize {
        let mut longest = 0;

        let last_word = text.rsplit(BEFORE_A_TOKEN).next().unwrap_or_default();
        if shapes::begins_like_token(last_word) {
            longest = last_word.len();
        }

        for secret in &self.known {
            for (index, _) in secret.char_indices() {
                let secret_start = &secret[..index];

                if secret_start.len() >= SHORTEST_START && text.ends_with(secret_start) {
                    longest = longest.max(secret_start.len());
                }
            }
        }

        longest
    }

    /// Masks the text without regard to colour codes.
    fn mask_as_written<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(finder) = &self.finder else {
            return Cow::Borrowed(MASK);
        };

        // Nearly all text ends here, after one pass and no allocation.
        if !finder.is_match(text) {
            return Cow::Borrowed(text);
        }

        let secrets = find_secrets(finder, text);
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }

        Cow::Owned(replace_with_masks(text, secrets))
    }

    fn holds_secret(&self, text: &str) -> bool {
        matches!(self.mask(text), Cow::Owned(_))
    }
}

impl TextVisitor for Masker {
    fn text(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }

    fn unfinished_text(&self, text: &mut String) {
        self.text(text);
        text.truncate(text.len() - self.unsafe_end_length(text));
    }

    /// A masked name ends in a hash of the original, so that two stay apart.
    fn name(&self, name: &mut String) {
        if let Cow::Owned(masked) = self.mask(name) {
            let hash = Sha256::digest(&name);

            *name = format!("{masked}~{}", words::hex(&hash[..NAME_HASH_BYTES]));
        }
    }

    fn object(&self, object: &mut Object) {
        for (name, value) in object.iter_mut() {
            self.field(name, value);
        }

        // A key cannot be changed in place, and building the object again keeps its order.
        if object.keys().any(|key| self.holds_secret(key)) {
            for (key, value) in std::mem::take(object) {
                object.insert(self.mask(&key).into_owned(), value);
            }
        }
    }
}

/// Builds a finder whose first patterns are the hints of token shapes.
fn finder_for(known: &BTreeSet<String>) -> Option<AhoCorasick> {
    let hints = shapes::HINTS.iter().copied();
    let spellings = known.iter().map(String::as_str);

    AhoCorasick::new(hints.chain(spellings)).ok()
}

/// Returns where the secrets are. They are in no order, and may overlap.
fn find_secrets(finder: &AhoCorasick, text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut has_hint = false;

    for found in finder.find_overlapping_iter(text) {
        if found.pattern().as_usize() < shapes::HINTS.len() {
            has_hint = true;
        } else {
            secrets.push(found.range());
        }
    }

    if has_hint {
        secrets.extend(shapes::find_tokens(text));
    }

    secrets
}

/// Replaces each secret with a mask. Secrets that overlap share one.
fn replace_with_masks(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);

    let mut masked = String::with_capacity(text.len());
    let mut handled = 0;

    for secret in secrets {
        if secret.start >= handled {
            masked.push_str(&text[handled..secret.start]);
            masked.push_str(MASK);
        }

        handled = handled.max(secret.end);
    }

    masked.push_str(&text[handled..]);
    masked
}

/// Returns what was written last on a line. A carriage return starts the line again, as a progress bar does.
fn last_overwrite(line: &str) -> &str {
    let line = line.trim_end_matches('\r');

    match line.rsplit_once('\r') {
        Some((_overwritten, last)) => last,
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "hunter/2\"pässword";

    const NO_START: Missing = Missing {
        start: true,
        end: false,
    };
    const NO_END: Missing = Missing {
        start: false,
        end: true,
    };

    fn masker() -> Masker {
        let mut masker = Masker::default();
        masker.learn([SECRET]);
        masker
    }

    #[test]
    fn known_values_are_masked_however_they_are_spelt() {
        let wholly_escaped: String = SECRET
            .chars()
            .map(|character| format!("\\u{:04x}", u32::from(character)))
            .collect();

        for spelling in [
            SECRET,
            "hunter\x1b[31m/2\"päss\x1b[0mword",
            r#"hunter/2\"pässword"#,
            r#"hunter\/2\"pässword"#,
            r#"hunter/2\"p\u00e4ssword"#,
            "hunter%2F2%22p%C3%A4ssword",
            &wholly_escaped,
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
    }

    #[test]
    fn prose_that_is_shaped_like_a_token_is_left() {
        for prose in [
            "a task-based-approach-to-everything",
            "docs/sk-learn-pipeline-tutorial-2.md",
        ] {
            assert_eq!(Masker::default().mask(prose), prose);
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
        let secret_end = "2\"pässword ok".as_bytes();

        assert_eq!(masker().tail_line(b"login hunter/2", NO_END), "login ");
        assert_eq!(masker().tail_line(secret_end, NO_START), "… ok");
    }

    #[test]
    fn an_unfinished_line_with_no_secret_is_shown_whole() {
        assert_eq!(
            masker().tail_line(b"Continue? [y/N]", NO_END),
            "Continue? [y/N]"
        );
    }
}
