//! Every entry of an array or an object, packed or not. Those in a run are read one at a time.

use std::borrow::Cow;
use std::iter;

use serde_json::Value;

use super::read::{MOST_ENTRIES, WHOLE_VALUES, read};
use super::run;
use super::syntax::Parts;
use super::write::text;
use crate::model::aliases::Object;

/// How many levels into an entry its fields can be looked up.
const LOOKUP_LEVELS: usize = 3;

/// Returns an array's items. Any other value has none.
pub fn items(array: &Value) -> impl Iterator<Item = Cow<'_, Value>> {
    array.as_array().into_iter().flatten().flat_map(|item| {
        let run = run::items_in(item);
        let itself = run.is_none().then(|| with_own_room(item));

        let parts = Parts::of(run.unwrap_or_default());
        let in_run = parts.map(|part| Cow::Owned(read(part.get(), WHOLE_VALUES)));

        itself.into_iter().chain(in_run)
    })
}

/// Returns an object's fields.
pub fn fields(object: &Object) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, Value>)> {
    object.iter().flat_map(|(name, value)| {
        let run = run::fields_in(name, value);
        let itself = run.is_none().then(|| (name.into(), with_own_room(value)));

        let mut parts = Parts::of(run.unwrap_or_default());
        let in_run = iter::from_fn(move || parts.next_field())
            .map(|(name, part)| (name.into(), Cow::Owned(read(part.get(), WHOLE_VALUES))));

        itself.into_iter().chain(in_run)
    })
}

/// Returns an entry as it would be read by itself. Those before it may have left it little room.
fn with_own_room(entry: &Value) -> Cow<'_, Value> {
    if is_cramped(entry, LOOKUP_LEVELS) {
        Cow::Owned(read(&text(entry), WHOLE_VALUES))
    } else {
        Cow::Borrowed(entry)
    }
}

/// Whether a short array or object has a run, within so many levels.
fn is_cramped(value: &Value, levels: usize) -> bool {
    let Some(below) = levels.checked_sub(1) else {
        return false;
    };

    match value {
        Value::Array(items) if items.len() < MOST_ENTRIES / 2 => items
            .iter()
            .any(|item| run::items_in(item).is_some() || is_cramped(item, below)),
        Value::Object(fields) if fields.len() < MOST_ENTRIES / 2 => fields
            .iter()
            .any(|(name, field)| run::is_run(name) || is_cramped(field, below)),
        _ => false,
    }
}
