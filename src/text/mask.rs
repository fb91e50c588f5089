//! Replaces secrets: the values that we know, well-known token shapes, and credentials in their usual places.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::escape::{colours_only, plain};
use super::known::KnownSecrets;
use super::secrets::secrets_in_variables;
use super::{credentials, reading, shapes};
use crate::model::words::{self, CUT_MARK};
use crate::model::{MASK, Object, TextVisitor, packed};

/// How much of the first word of a line without its start may be the end of a token.
const LONGEST_TOKEN_END: usize = 256;
/// How much of an unfinished text's end is searched for a credential that has only begun.
const SEARCHED_END: usize = 1 << 10;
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

/// Hides the secrets that it has learnt, and whatever its shape or its place gives away. A copy is cheap.
#[derive(Clone, Debug, Default)]
pub struct Masker {
    known: KnownSecrets,
}

impl Masker {
    /// Builds the searches that nearly every text needs, which the first would otherwise wait for.
    pub fn prepare_searches() {
        shapes::prepare_search();
        credentials::prepare_search();
    }

    /// Learns the values of variables that are `declared` secret or named as if they were, and the credentials in
    /// any that is a URL.
    pub fn learn_variables<'a>(
        &mut self,
        variables: impl IntoIterator<Item = (&'a String, &'a String)>,
        declared: &[String],
    ) {
        self.learn(secrets_in_variables(variables, declared));
    }

    /// Learns these secrets, in all their spellings.
    pub fn learn<'a>(&mut self, secrets: impl IntoIterator<Item = &'a str>) {
        self.known.learn(secrets);
    }

    /// Returns the text with its secrets replaced. Text that holds none is borrowed.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace_with_masks(text, self.find(text))
    }

    /// Masks the pieces of one text. A secret's mask is in the piece where it begins, and the others lose their part.
    pub fn mask_pieces(&self, pieces: &mut [&mut String]) {
        self.mask_across(pieces, "");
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
        let first_word_length = first_word.count().min(text.len() / 2);

        first_word_length.max(self.known.end_length_at_start(text))
    }

    /// Returns how many bytes at the end of the text may be the start of a secret.
    fn unsafe_end_length(&self, text: &str) -> usize {
        let offset = text.ceil_char_boundary(text.len().saturating_sub(SEARCHED_END));
        let cut = format!("{}{CUT_MARK}", &text[offset..]);

        let credentials = credentials::find(&cut).into_iter();
        let last = credentials.filter(|found| offset + found.end == text.len());
        let starts = last.map(|found| offset + found.start);

        let start = starts.chain(self.find_start_at_end(text)).min();
        start.map_or(0, |start| text.len() - start)
    }

    /// Returns where the end of the text begins to be the start of a known secret or a token, if it does.
    fn find_start_at_end(&self, text: &str) -> Option<usize> {
        let of_known = self.known.find_start_at_end(text);

        of_known
            .into_iter()
            .chain(shapes::find_start_at_end(text))
            .min()
    }

    /// Returns where the secrets are. They are in no order, and may overlap.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut secrets = self.find_as_written(text);

        // Colour codes and hidden characters can split a secret, which is whole again once they are dropped.
        if reading::has_unshown_part(text) {
            let shown = reading::shown_pieces(text);

            secrets.extend(reading::search(text, shown, |it| self.find_as_written(it)));
        }

        secrets
    }

    fn find_as_written(&self, text: &str) -> Vec<Range<usize>> {
        let mut secrets = self.known.find(text);
        secrets.extend(shapes::find_tokens(text));
        secrets.extend(credentials::find(text));

        if text.is_ascii() {
            return secrets;
        }

        // Whoever clipped the text, before it came here, may have cut a secret in two.
        let mut start = 0;
        for (cut, mark) in text.match_indices(CUT_MARK) {
            let found = self.find_start_at_end(&text[start..cut]);

            secrets.extend(found.map(|place| start + place..cut));
            start = cut + mark.len();
        }

        secrets
    }

    /// Masks a value, and what the name that it is given under shows to be a credential.
    fn named_value(&self, name: &str, value: &mut Value) {
        match value {
            Value::String(run) if packed::is_run(name) => {
                packed::rewrite_strings(run, |name, text| self.named_text(name, text));
            }
            Value::String(text) => self.named_text(name, text),
            Value::Number(number) if self.known.has_number(number) => *value = MASK.into(),
            Value::Array(items) => self.list(name, items),
            Value::Object(object) => self.fields(object),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn named_text(&self, name: &str, text: &mut String) {
        let mut secrets = self.find(text);
        secrets.extend(credentials::find_in_field(name, text));

        mask_in_place(text, secrets);
    }

    /// Masks the names and the values of an object.
    fn fields(&self, object: &mut Object) {
        // A header or a variable may be given as `{"name": …, "value": …}`.
        if let Some(Value::String(name)) = object.get("name")
            && object.get("value").is_some_and(Value::is_string)
        {
            let name = name.clone();

            self.named_value(&name, &mut object["value"]);
        }

        for (name, value) in object.iter_mut() {
            self.named_value(name, value);
        }

        // A key cannot be changed in place, and building the object again keeps its order.
        if object.keys().any(|key| self.holds_secret(key)) {
            for (mut key, value) in std::mem::take(object) {
                self.name(&mut key);
                object.insert(key, value);
            }
        }
    }

    /// Masks a list, which may be a header and its value, or the words of a command.
    fn list(&self, name: &str, items: &mut [Value]) {
        if let [Value::String(header), value] = items
            && credentials::is_header(header)
            && value
                .as_str()
                .is_some_and(|it| it.contains(|it: char| it == ' ' || it.is_numeric()))
        {
            self.named_value(header, value);
        }

        let is_option = |item: &Value| item.as_str().is_some_and(|it| it.starts_with('-'));
        if items.iter().any(is_option) {
            let mut words: Vec<&mut String> = items.iter_mut().filter_map(text_of).collect();

            self.mask_across(&mut words, " ");
        }

        // A header may have several values. Under another name, a list is as often one of names or errors.
        let name = if credentials::is_header(name) {
            name
        } else {
            ""
        };

        for item in items {
            self.named_value(name, item);
        }
    }

    /// Masks what the parts hold when they are joined by `joint`.
    fn mask_across(&self, parts: &mut [&mut String], joint: &str) {
        let texts: Vec<&str> = parts.iter().map(|part| part.as_str()).collect();
        let secrets = reading::merged(self.find(&texts.join(joint)));

        let mut start = 0;
        for part in parts {
            let end = start + part.len();

            let later = &secrets[secrets.partition_point(|secret| secret.end <= start)..];
            let within = &later[..later.partition_point(|secret| secret.start < end)];

            let mut masked = String::new();
            let mut handled = 0;

            for secret in within {
                if secret.start >= start {
                    masked.push_str(&part[handled..secret.start - start]);
                    masked.push_str(MASK);
                }
                handled = secret.end.min(end) - start;
            }

            part.replace_range(..handled, &masked);
            start = end + joint.len();
        }
    }

    fn holds_secret(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }
}

impl TextVisitor for Masker {
    fn text(&self, text: &mut String) {
        let secrets = self.find(text);

        mask_in_place(text, secrets);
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

    fn value(&self, value: &mut Value) {
        self.field("", value);
    }

    /// In a run each string is masked by itself, so a value is unpacked for what only its neighbours give away.
    fn field(&self, name: &str, value: &mut Value) {
        packed::rewrite_unpacked(value, |value| self.named_value(name, value));
    }

    fn object(&self, object: &mut Object) {
        if !packed::has_run(object) {
            return self.fields(object);
        }

        let mut value = Value::Object(std::mem::take(object));
        self.value(&mut value);

        if let Value::Object(masked) = value {
            *object = masked;
        }
    }
}

fn text_of(value: &mut Value) -> Option<&mut String> {
    if let Value::String(text) = value {
        Some(text)
    } else {
        None
    }
}

fn mask_in_place(text: &mut String, secrets: Vec<Range<usize>>) {
    if let Cow::Owned(masked) = replace_with_masks(text, secrets) {
        *text = masked;
    }
}

/// Replaces each secret with a mask. Secrets that overlap share one.
fn replace_with_masks(text: &str, secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }

    let mut masked = String::with_capacity(text.len());
    let mut handled = 0;

    for secret in reading::merged(secrets) {
        masked.push_str(&text[handled..secret.start]);
        masked.push_str(MASK);
        handled = secret.end;
    }

    masked.push_str(&text[handled..]);
    Cow::Owned(masked)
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

    /// As Python, Go, PHP, bash and git write `a b/c'd"e&f\g+ü😀=9`.
    const SPELLINGS: &[&str] = &[
        "a%20b%2Fc%27d%22e%26f%5Cg%2B%C3%BC%F0%9F%98%80%3D9",
        "a+b%2fc%27d%22e%26f%5cg%2b%c3%bc%f0%9f%98%80%3d9",
        "a%20b/c'd%22e&f%5Cg+%C3%BC%F0%9F%98%80=9",
        "a%2520b%252Fc%2527d%2522e%2526f%255Cg%252B%25C3%25BC%25F0%259F%2598%2580%253D9",
        r#"a b\/c'd\"e&f\\g+\u00fc\ud83d\ude00=9"#,
        r"a b/c\u0027d\u0022e\u0026f\\g\u002B\u00FC\uD83D\uDE00\u003d9",
        r#"a b/c'd\\\"e&f\\\\g+\\u00fc\\ud83d\\ude00=9"#,
        r#"a b/c'\''d"e&f\g+ü😀=9"#,
        r#"a b/c'"'"'d"e&f\g+ü😀=9"#,
        r#"a\ b/c\'d\"e\&f\\g+ü😀=9"#,
        r#"a b/c\'d"e&f\\g+\xfc\U0001f600=9"#,
        r#"a b/c\'d"e&f\\g+\xc3\xbc\xf0\x9f\x98\x80=9"#,
        r#"a b/c'd\"e&f\\g+\303\274\360\237\230\200=9"#,
        r"a b/c&#x27;d&quot;e&amp;f\g+ü😀=9",
        r"a b&#x2F;c&#39;d&#34;e&amp;amp;f\g&#43;&#252;&#128512;=9",
        "a\n  b/c'd\"e&f\\g+ü\u{200b}😀=\x079",
    ];

    #[test]
    fn a_secret_is_masked_through_any_usual_escaping() {
        let mut masker = Masker::default();
        masker.learn([" a b/c'd\"e&f\\g+ü😀=9\n"]);

        for spelling in SPELLINGS {
            assert_eq!(masker.mask(&format!("<{spelling}>")), "<[masked]>");
        }
    }

    #[test]
    fn a_text_that_was_clipped_keeps_no_more_than_a_secrets_first_letters() {
        for spelling in [
            SECRET,
            "hunter%2F2%22p%C3%A4ssword",
            r#"hunter\/2\"p\u00e4ssword"#,
        ] {
            for length in "hunt".len()..spelling.len() {
                let clipped = words::clip(spelling, length);

                assert_eq!(masker().mask(&clipped), "[masked]…", "{clipped}");
            }
        }

        assert_eq!(masker().mask("use ghp_a1B2c3…"), "use [masked]…");
        assert_eq!(masker().mask("Thinking… done…"), "Thinking… done…");
    }

    #[test]
    fn a_sequence_that_splits_a_secret_keeps_its_words() {
        assert_eq!(
            masker().mask("hunter\x1b]; reboot \x07/2\"pässword"),
            "[masked]\x1b]; reboot \x07[masked]"
        );
    }

    #[test]
    fn numbers_and_keys_are_masked_and_two_keys_stay_apart() {
        let mut masker = Masker::default();
        masker.learn(["481516", "hunter-one", "hunter-two"]);

        let mut value =
            serde_json::json!({"pin": 481_516, "n": 4_815_160, "hunter-one": 1, "hunter-two": 2});
        masker.value(&mut value);

        assert_eq!(value["pin"], MASK);
        assert_eq!(value["n"], 4_815_160);
        assert_eq!(value.to_string().matches("[masked]~").count(), 2);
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
