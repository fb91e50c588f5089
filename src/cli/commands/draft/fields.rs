//! The fields of a JSON file: their paths and types, and none of their values.

use serde_json::Value;

use crate::model::{packed, words};

const MOST_FIELDS: usize = 40;
const DEEPEST: usize = 5;
/// Of a long array, this many items at each end are looked at.
const ITEMS_SAMPLED: usize = 200;
const NAME_BYTES: usize = 80;

/// A field, by its path in jq.
struct JqField {
    path: String,
    types: Vec<&'static str>,
}

/// Keeps those of a file's values that are looked at: the first and the last. All but one are shrunk.
pub fn sample_of<E>(values: impl Iterator<Item = Result<Value, E>>) -> Result<Vec<Value>, E> {
    let mut kept = Vec::new();

    for value in values {
        let mut value = value?;
        if !kept.is_empty() {
            packed::shrink(&mut value);
        }

        if kept.len() == 2 * ITEMS_SAMPLED {
            kept.remove(ITEMS_SAMPLED);
        }
        kept.push(value);
    }

    Ok(kept)
}

/// Returns a line for each field of these values, the outermost first: `.[].id: string`.
pub fn describe(values: &[Value]) -> Vec<String> {
    let mut fields: Vec<JqField> = Vec::new();
    let mut level: Vec<(String, &Value)> = sample(values).map(|it| (String::new(), it)).collect();
    let mut is_cut = false;

    for _ in 0..=DEEPEST {
        let mut next = Vec::new();

        for (path, value) in level {
            if !note(&mut fields, &path, value) {
                is_cut = true;
                continue;
            }
            next.extend(children(&path, value));
        }

        level = next;
    }

    let mut lines: Vec<String> = fields.iter().map(JqField::line).collect();
    if is_cut || !level.is_empty() {
        lines.push("and more".to_owned());
    }

    lines
}

impl JqField {
    fn line(&self) -> String {
        let dot = if self.path.starts_with('.') { "" } else { "." };

        format!("{dot}{}: {}", self.path, self.types.join(" or "))
    }
}

/// Adds a value's type to its field, and returns whether there was room for that.
fn note(fields: &mut Vec<JqField>, path: &str, value: &Value) -> bool {
    let kind = type_of(value);

    if let Some(field) = fields.iter_mut().find(|field| field.path == path) {
        if !field.types.contains(&kind) {
            field.types.push(kind);
        }
    } else if fields.len() < MOST_FIELDS {
        fields.push(JqField {
            path: path.to_owned(),
            types: vec![kind],
        });
    } else {
        return false;
    }

    true
}

fn children<'a>(path: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let each = |child| (format!("{path}[]"), child);

    match value {
        Value::Array(items) => {
            let unpacked = sample(items).filter(|item| packed::items_in(item).is_none());

            unpacked.map(each).collect()
        }
        // So many like entries are data under their ids.
        Value::Object(object)
            if object.len() > MOST_FIELDS / 2
                && object.values().take(ITEMS_SAMPLED).all(Value::is_object) =>
        {
            object.values().take(ITEMS_SAMPLED).map(each).collect()
        }
        Value::Object(object) => {
            let fields = object.iter().filter(|(name, _)| !packed::is_run(name));

            fields
                .take(MOST_FIELDS)
                .map(|(name, child)| (format!("{path}.{}", jq_name(name)), child))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn sample(items: &[Value]) -> impl Iterator<Item = &Value> {
    let (first, rest) = items.split_at(items.len().min(ITEMS_SAMPLED));

    first.iter().chain(rest.iter().rev().take(ITEMS_SAMPLED))
}

fn jq_name(name: &str) -> String {
    let is_bare = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_');

    if is_bare && name.len() <= NAME_BYTES {
        return name.to_owned();
    }

    Value::from(words::clip(name, NAME_BYTES)).to_string()
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
