//! A run: entries of an array or an object that lie side by side, and are kept as their text.
//!
//! In an object it is a field with a marked name. In an array it is an object with only such a field.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use serde_json::Value;

use super::syntax::{self, JsonPiece};
use crate::model::aliases::Object;

/// The first of the characters that no text has a use for, and so no secret is made of.
const PRIVATE_USE: u32 = 0xE000;

/// What the name of a run ends with. It is random and never leaves this process, so no input can pass for a run.
static MARK: LazyLock<String> = LazyLock::new(|| {
    let random = RandomState::new().hash_one(()).to_le_bytes().into_iter();

    random
        .filter_map(|byte| char::from_u32(PRIVATE_USE + u32::from(byte)))
        .collect()
});

/// Whether the field of this name is a run.
pub fn is_run(name: &str) -> bool {
    name.ends_with(MARK.as_str())
}

/// Adds these fields to an object as a run, unless there are none.
pub fn add_fields(object: &mut Object, fields: &str) {
    let fields = fields.trim_ascii_end();
    let fields = fields.strip_suffix(',').unwrap_or(fields);

    if !fields.is_empty() {
        let name = format!("{}{}", object.len(), *MARK);

        object.insert(name, syntax::compact(fields).into());
    }
}

/// Adds these items to an array as a run, unless there are none.
pub fn add_items(array: &mut Vec<Value>, items: &str) {
    if !items.is_empty() {
        let run = (MARK.clone(), syntax::compact(items).into());

        array.push(Object::from_iter([run]).into());
    }
}

/// Returns the fields that a field of an object stands for, if it is a run.
pub fn fields_in<'a>(name: &str, value: &'a Value) -> Option<&'a str> {
    if is_run(name) { value.as_str() } else { None }
}

/// Returns the items that an item of an array stands for, if it is a run.
pub fn items_in(item: &Value) -> Option<&str> {
    let (name, items) = item.as_object()?.iter().next()?;

    if *name == *MARK { items.as_str() } else { None }
}

/// Whether a value has a run, at any depth.
pub fn is_packed(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_packed),
        Value::Object(fields) => has_run(fields),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => false,
    }
}

/// The same for an object.
pub fn has_run(object: &Object) -> bool {
    object
        .iter()
        .any(|(name, it)| is_run(name) || is_packed(it))
}

/// Has `rewrite` change each string and key in the text of a run. With a field's value, it is given the field's name.
pub fn rewrite_strings(run: &mut String, rewrite: impl Fn(&str, &mut String)) {
    let mut rewritten = String::with_capacity(run.len());
    let mut previous = String::new();

    for piece in syntax::pieces(run) {
        match piece {
            JsonPiece::Bare(bare) => rewritten.push_str(bare),
            JsonPiece::Quoted(quoted) => {
                let mut text = serde_json::from_str(quoted).unwrap_or_default();
                let is_of_field = rewritten.ends_with("\":");
                rewrite(if is_of_field { &previous } else { "" }, &mut text);

                rewritten.push_str(&Value::from(text.as_str()).to_string());
                previous = text;
            }
        }
    }

    *run = rewritten;
}
