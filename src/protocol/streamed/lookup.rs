//! Finds a value among fields that go by many names, and that may be wrapped.

use serde_json::Value;

use super::names;
use crate::model::{Amount, Object, lenient, packed, written_name};

/// How far down a field is looked for, as in `tool_call.function.name`.
pub const DEEPEST: usize = 3;

/// Whether the fields hold a text under one of its usual names.
pub fn has_text(fields: &Object) -> bool {
    text_in(fields, names::TEXT).is_some()
}

/// Returns the answer that came with the end of a turn.
pub fn answer_in(fields: &Object) -> Option<String> {
    text_in(fields, names::ANSWER).filter(|text| !text.trim().is_empty())
}

/// Returns the error that came with the end of a turn.
pub fn error_in(fields: &Object) -> Option<String> {
    text_in(fields, names::ERROR).filter(|text| !text.trim().is_empty())
}

/// Returns the tokens that a whole turn is said to have used.
pub fn total_tokens_in(fields: &Object) -> Option<Amount> {
    let total = lenient::quantity(find(fields, names::TOTAL_TOKENS)?).ok()?;

    Some(total).filter(|total| total.is_positive())
}

/// Whether any of these flags is set, if one is there. An error's text or object counts as set.
pub fn flag(fields: &Object, names: &[&str]) -> Option<bool> {
    let is_something = |text: &str| !["", "none", "null"].contains(&text.to_lowercase().as_str());

    let is_set = |value: &Value| match value {
        // A number or a list under such a name counts things, as in `"failed": 1`.
        Value::Null | Value::Number(_) | Value::Array(_) => None,
        Value::Object(object) => Some(!object.is_empty()),
        Value::String(text) => Some(lenient::boolean(value).unwrap_or_else(|_| is_something(text))),
        Value::Bool(is_set) => Some(*is_set),
    };

    values_of(fields, names).filter_map(is_set).max()
}

pub fn has_status(fields: &Object, values: &[&str]) -> bool {
    has_value(fields, names::STATUS, values)
}

/// Whether any field of these names holds one of these words.
pub fn has_value(fields: &Object, names: &[&str], values: &[&str]) -> bool {
    let mut words = values_of(fields, names).filter_map(Value::as_str);

    words.any(|word| values.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Every field of these names, be it the envelope's or its data's.
pub fn values_of<'a>(
    fields: &'a Object,
    names: &[&str],
) -> impl Iterator<Item = &'a Value> + Clone {
    fields
        .iter()
        .filter(|(name, _)| names.contains(&written_name(name)))
        .map(|(_, value)| value)
}

/// The text under the first of these names that has any, or else an empty one if that is there.
pub fn text_in(fields: &Object, names: &[&str]) -> Option<String> {
    text_within(fields, names, DEEPEST)
}

fn text_within(fields: &Object, names: &[&str], depth: usize) -> Option<String> {
    let mut found = None;

    for value in names.iter().filter_map(|name| fields.get(*name)) {
        match text_of(value, names, depth) {
            Some(text) if !text.is_empty() => return Some(text),
            text => found = found.or(text),
        }
    }

    found
}

/// The text of a string, of an object that holds one, or of a list of either.
fn text_of(value: &Value, names: &[&str], depth: usize) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Object(inner) if depth > 1 => text_within(inner, names, depth - 1),
        Value::Array(_) => {
            let texts = packed::items(value).filter_map(|it| text_of(&it, names, depth));

            texts.reduce(|whole, text| whole + &text)
        }
        Value::Object(_) | Value::Null | Value::Bool(_) | Value::Number(_) => None,
    }
}

/// The first of these fields that is not null.
pub fn find<'a>(fields: &'a Object, names: &[&str]) -> Option<&'a Value> {
    let not_null = |value: &'a Value| Some(value).filter(|value| !value.is_null());

    find_as(fields, names, DEEPEST, &not_null)
}

/// The first of these fields that `read` accepts, at the top or else in a wrapper.
pub fn find_as<'a, T>(
    fields: &'a Object,
    names: &[&str],
    depth: usize,
    read: &impl Fn(&'a Value) -> Option<T>,
) -> Option<T> {
    let at_top = names.iter().find_map(|name| read(fields.get(*name)?));
    if at_top.is_some() || depth <= 1 {
        return at_top;
    }

    names::WRAPPERS.iter().find_map(|name| {
        let wrapped = fields.get(*name)?.as_object()?;

        find_as(wrapped, names, depth - 1, read)
    })
}
