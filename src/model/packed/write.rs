//! Writes a packed value as the JSON that it was read from.

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::run;
use super::syntax::Parts;
use crate::model::aliases::Object;
use crate::model::limits;

/// A value or an object that is written with the entries of its runs in their places.
pub struct Whole<'a, T>(pub &'a T);

/// Returns a value's JSON, on one line.
pub fn text(value: &Value) -> String {
    Whole(value).to_json()
}

/// Returns a value's JSON with indents, unless it is longer than any pause. They could make it ten times as long.
pub fn pretty(value: &Value) -> String {
    let line = text(value);
    if line.len() > limits::PAUSE {
        return line;
    }

    serde_json::to_string_pretty(&Whole(value)).unwrap_or(line)
}

impl<T> Whole<'_, T>
where
    Self: Serialize,
{
    /// Returns its JSON, on one line.
    pub fn to_json(&self) -> String {
        // It cannot fail, since every key is a string.
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Serialize for Whole<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serialize_items(items, serializer),
            Value::Object(object) => Whole(object).serialize(serializer),
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {
                self.0.serialize(serializer)
            }
        }
    }
}

impl Serialize for Whole<'_, Object> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;

        for (name, value) in self.0 {
            let Some(fields) = run::fields_in(name, value) else {
                object.serialize_entry(name, &Whole(value))?;
                continue;
            };

            let mut parts = Parts::of(fields);
            while let Some((name, value)) = parts.next_field() {
                object.serialize_entry(&name, value)?;
            }
        }

        object.end()
    }
}

fn serialize_items<S: Serializer>(items: &[Value], serializer: S) -> Result<S::Ok, S::Error> {
    let mut array = serializer.serialize_seq(None)?;

    for item in items {
        match run::items_in(item) {
            Some(run) => Parts::of(run).try_for_each(|part| array.serialize_element(part))?,
            None => array.serialize_element(&Whole(item))?,
        }
    }

    array.end()
}
