//! Reads JSON as agents write it.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

use crate::model::Object;

/// Matches an escaped backslash, a whole surrogate pair, or half of one. Only the half is captured.
const ESCAPES: &str = r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)";
const REPLACEMENT_CHARACTER: &[u8] = br"\ufffd";

/// Parses a JSON object, with U+FFFD in place of each half of a surrogate pair.
///
/// JavaScript and Python both write such a half where a string was cut or a byte was bad. That
/// should cost one character, and not the frame.
pub fn parse_object(text: &str) -> serde_json::Result<Object> {
    serde_json::from_str(text).or_else(|error| parse_mended(text).ok_or(error))
}

fn parse_mended(text: &str) -> Option<Object> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(ESCAPES).ok());

    let mend = |found: &Captures<'_>| match found.get(1) {
        Some(_half) => REPLACEMENT_CHARACTER.to_vec(),
        None => found[0].to_vec(),
    };
    let mended = PATTERN.as_ref()?.replace_all(text.as_bytes(), mend);

    serde_json::from_slice(&mended).ok()
}

/// Reads a field that may be absent, or of another type than expected.
pub trait Loose {
    /// The string, or else an empty one.
    fn text(&self) -> &str;

    /// A copy of the string, if it is one and is not empty.
    fn non_empty_text(&self) -> Option<String>;

    /// The array's items, or else none.
    fn items(&self) -> &[Value];

    /// The whole number, or else zero.
    fn count(&self) -> u64;

    /// A copy of the value, unless it is null or absent.
    fn non_null(&self) -> Option<Value>;
}

impl Loose for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn non_empty_text(&self) -> Option<String> {
        non_empty(self.text())
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or(0)
    }

    fn non_null(&self) -> Option<Value> {
        if self.is_null() {
            None
        } else {
            Some(self.clone())
        }
    }
}

/// Returns the text, unless it is empty.
pub fn non_empty(text: impl Into<String>) -> Option<String> {
    let text = text.into();

    if text.is_empty() { None } else { Some(text) }
}

/// Returns the text of a string, or of a list of content blocks.
pub fn content_text(content: &Value) -> String {
    if let Some(text) = content.as_str() {
        return text.to_owned();
    }

    let texts: Vec<&str> = content.items().iter().filter_map(block_text).collect();

    texts.join("\n")
}

fn block_text(block: &Value) -> Option<&str> {
    block["text"].as_str().or(block["content"]["text"].as_str())
}

/// Copies each field of the object `update` into `target`, over any of the same name.
pub fn overlay(target: &mut Value, update: &Value) {
    let (Value::Object(target), Value::Object(update)) = (target, update) else {
        return;
    };

    for (key, value) in update {
        target.insert(key.clone(), value.clone());
    }
}
