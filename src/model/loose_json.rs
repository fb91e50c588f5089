//! Reads JSON as Python and JavaScript write it, which is not quite the standard.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// What Python writes, bare, for a float that JSON has no number for.
const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// Matches a whole string, so that the text in it is passed over, or one of [`NON_FINITE`].
const STRING_OR_NON_FINITE: &str =
    r#"(?s)"(?:[^"\\]|\\.)*"?|-?(?-u:\b)Infinity(?-u:\b)|(?-u:\b)NaN(?-u:\b)"#;

/// Matches an escaped backslash, a whole surrogate pair, or half of one. Only the half is captured.
const ESCAPES: &str = r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)";
const REPLACEMENT_CHARACTER: &str = r"\ufffd";

/// Parses one JSON value, after [`to_standard`] if it needs that.
pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let error = match serde_json::from_str(text) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };

    let standard = to_standard(text);
    if standard == text {
        return Err(error);
    }

    serde_json::from_str(&standard)
}

/// Returns standard JSON for any number of values, in which each oddity costs only itself.
///
/// A bare `NaN`, `Infinity` or `-Infinity` becomes that word as a string. Half of a surrogate pair,
/// which is written where a string was cut or a byte was bad, becomes U+FFFD.
pub fn to_standard(text: &str) -> Cow<'_, str> {
    match quote_non_finite(text) {
        Cow::Borrowed(text) => replace_half_characters(text),
        Cow::Owned(text) => Cow::Owned(replace_half_characters(&text).into_owned()),
    }
}

/// Whether a value is what [`to_standard`] makes of a float that is not finite.
pub fn is_non_finite(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| NON_FINITE.contains(&text))
}

fn quote_non_finite(text: &str) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(STRING_OR_NON_FINITE).expect("the pattern is valid"));

    if !NON_FINITE.iter().any(|word| text.contains(word)) {
        return Cow::Borrowed(text);
    }

    let mut quoted = String::with_capacity(text.len());
    let mut copied_to = 0;

    for found in PATTERN.find_iter(text) {
        if !found.as_str().starts_with('"') {
            quoted.extend([&text[copied_to..found.start()], "\"", found.as_str(), "\""]);
            copied_to = found.end();
        }
    }

    quoted.push_str(&text[copied_to..]);
    Cow::Owned(quoted)
}

fn replace_half_characters(text: &str) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(ESCAPES).expect("the pattern is valid"));

    PATTERN.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(_half) => REPLACEMENT_CHARACTER.to_owned(),
        None => found[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_float_that_is_not_finite_costs_only_itself() {
        let parsed: Value = parse(r#"{"a":NaN,"b":[Infinity, -Infinity],"c":3}"#).unwrap();

        assert_eq!(
            parsed,
            json!({"a": "NaN", "b": ["Infinity", "-Infinity"], "c": 3})
        );
    }

    #[test]
    fn text_in_a_string_stays_text() {
        let parsed: Value =
            parse(r#"{"NaN":"loss: NaN, \"Infinity\" 汉 \\","b":NaN,"c":"\ud83d"}"#).unwrap();

        assert_eq!(
            parsed,
            json!({"NaN": "loss: NaN, \"Infinity\" 汉 \\", "b": "NaN", "c": "\u{fffd}"})
        );
    }

    #[test]
    fn a_half_written_text_is_told_by_its_end_and_not_by_its_nan() {
        for text in [r#"{"a":NaN,"b":"#, r#"{"a":NaN,"b":"cut at NaN"#] {
            assert!(parse::<Value>(text).unwrap_err().is_eof(), "{text}");
        }
    }

    #[test]
    fn other_words_are_still_not_json() {
        for text in ["[NaNs]", "[nan]", "[None]", "[1NaN]"] {
            assert!(parse::<Value>(text).is_err(), "{text}");
        }
    }
}
