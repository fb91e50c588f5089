//! Reads JSON as agents write it.

use serde_json::Value;

use crate::model::packed;

/// Reads a field that may be absent, or of another type than expected.
pub trait Loose {
    /// The string, or else an empty one.
    fn text(&self) -> &str;

    /// A copy of the string, if it is one and is not empty.
    fn non_empty_text(&self) -> Option<String>;

    /// The array's items, or else none. Of a [`packed`] one, only the first thousands are there.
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

    let mut whole = String::new();

    for block in packed::items(content) {
        if let Some(text) = block_text(&block) {
            whole.extend([text, "\n"]);
        }
    }

    whole.pop();
    whole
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
