//! Turns text into values, and packs what does not fit the room that it is given.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Error, Value};

use super::run;
use super::syntax::{self, Parts};
use super::write::{Whole, text};
use crate::model::aliases::Object;
use crate::model::loose_json;

/// Arrays and objects that may lie inside each other in what an agent sends.
pub const NESTING: usize = 128;

/// The same in a log, where adapters have wrapped what was sent, and read the JSON in its strings.
pub const OWN_NESTING: usize = 4 * NESTING;

/// As deep as serde_json reads.
const SERDE_NESTING: usize = 127;

/// JSON of up to this many values is not packed. At worst they take 12 MB.
pub(super) const WHOLE_VALUES: usize = 50_000;

/// The same for a value that is kept for long, beside thousands of others.
pub(super) const SHRUNK_VALUES: usize = 64;

/// The most entries of a packed array or object that are values.
pub(super) const MOST_ENTRIES: usize = 2_000;

/// Parses one value as agents write it. See [`loose_json::to_standard`].
pub fn parse(json: &str) -> Result<Value, Error> {
    parse_nested(json, NESTING)
}

/// Parses one value that must be an object.
pub fn parse_object(json: &str) -> Option<Object> {
    into_object(parse(json).ok()?)
}

/// Parses a line of our own log.
pub fn parse_logged(json: &str) -> Option<Object> {
    into_object(parse_nested(json, OWN_NESTING).ok()?)
}

pub(super) fn into_object(value: Value) -> Option<Object> {
    match value {
        Value::Object(object) => Some(object),
        _ => None,
    }
}

/// Parses one value that is nested at most `nesting` deep, which is no less than [`NESTING`].
pub fn parse_nested(json: &str, nesting: usize) -> Result<Value, Error> {
    // Each value takes two bytes at least, so nearly every line ends here.
    if json.len() <= 2 * WHOLE_VALUES {
        let parsed = loose_json::parse(json);

        if parsed.is_ok() || !syntax::is_deeper_than(json, SERDE_NESTING) {
            return parsed;
        }
    }

    let json = loose_json::to_standard(json);
    check_nesting(&json, nesting)?;
    serde_json::from_str::<IgnoredAny>(&json)?;

    Ok(read(json.trim_ascii(), WHOLE_VALUES))
}

/// Parses values that follow one another in standard JSON, each when it is asked for.
pub fn parse_each(json: &str) -> impl Iterator<Item = Result<Value, Error>> {
    let values = Deserializer::from_str(json).into_iter::<&RawValue>();

    values.map(|value| {
        let json = value?.get();
        check_nesting(json, NESTING)?;

        Ok(read(json, WHOLE_VALUES))
    })
}

/// Returns what one of our own types is as JSON.
pub fn value_of(ours: &impl Serialize) -> Value {
    match serde_json::to_string(ours) {
        Ok(json) => read(&json, WHOLE_VALUES),
        Err(_) => Value::Null,
    }
}

/// Packs a value tightly, since it is to be kept.
pub fn shrink(value: &mut Value) {
    if !value.is_array() && !value.is_object() {
        return;
    }

    let json = text(value);
    if syntax::count_values(&json, SHRUNK_VALUES).is_none() {
        *value = read(&json, SHRUNK_VALUES);
    }
}

/// The same for an object.
pub fn shrink_fields(object: &mut Object) {
    let json = Whole(&*object).to_json();

    if syntax::count_values(&json, SHRUNK_VALUES).is_none() {
        *object = read_object(&json, SHRUNK_VALUES);
    }
}

/// Returns a copy to keep. [`unshrunk`] gives the value back.
pub fn shrunk(value: &Value) -> Value {
    let mut copy = value.clone();
    shrink(&mut copy);

    copy
}

/// Returns a value as it was before it was shrunk.
pub fn unshrunk(value: Value) -> Value {
    if run::is_packed(&value) {
        read(&text(&value), WHOLE_VALUES)
    } else {
        value
    }
}

/// Returns a value with no run in it. That may be 60 times the size of its text, which must be bounded.
pub fn unpacked(value: &Value) -> Cow<'_, Value> {
    if run::is_packed(value) {
        Cow::Owned(read(&text(value), usize::MAX))
    } else {
        Cow::Borrowed(value)
    }
}

fn check_nesting(json: &str, nesting: usize) -> Result<(), Error> {
    if syntax::is_deeper_than(json, nesting) {
        return Err(Error::custom(format!(
            "recursion limit exceeded: it is nested more than {nesting} levels deep"
        )));
    }

    Ok(())
}

/// Reads valid JSON of any size and depth into about `room` values.
pub(super) fn read(json: &str, room: usize) -> Value {
    // What is too deep for serde_json has entries that are less deep, and each is read by itself.
    if syntax::count_values(json, room).is_some()
        && let Ok(value) = serde_json::from_str(json)
    {
        return value;
    }

    match json.as_bytes().first() {
        Some(b'[') => read_array(json, room).into(),
        Some(b'{') => read_object(json, room).into(),
        // A number that no float can hold.
        _ => json.into(),
    }
}

fn read_array(json: &str, room: usize) -> Vec<Value> {
    let mut room = ValueRoom::new(room);
    let mut parts = Parts::inside(json);
    let mut array = Vec::new();

    while array.len() < room.entries
        && let Some(item) = parts.next()
    {
        array.push(room.read(item.get()));
    }

    run::add_items(&mut array, parts.rest());
    array
}

/// Half of an object's room is for its first fields. The other half is for later ones with plain names, as
/// all have that mean something to us, so that `type` is found behind a million ids.
fn read_object(json: &str, room: usize) -> Object {
    let mut room = ValueRoom::new(room);
    let mut parts = Parts::inside(json);
    let mut object = Object::new();

    // The text from the first field on that has not been taken.
    let mut untaken = parts.rest();

    while object.len() < room.entries {
        let from_here = parts.rest();
        let Some((name, value)) = parts.next_field() else {
            break;
        };

        if object.len() < room.entries / 2 || is_plain_name(&name) {
            run::add_fields(&mut object, &untaken[..untaken.len() - from_here.len()]);
            object.insert(name, room.read(value.get()));

            untaken = parts.rest();
        }
    }

    run::add_fields(&mut object, untaken);
    object
}

fn is_plain_name(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

/// The values that an array or an object may take.
struct ValueRoom {
    /// For its own entries.
    entries: usize,
    /// For what is inside those, as far as it is left.
    inner: usize,
}

impl ValueRoom {
    fn new(values: usize) -> Self {
        // Only `unpacked` gives more room than that.
        let entries = if values <= WHOLE_VALUES {
            (values / 2).min(MOST_ENTRIES)
        } else {
            values / 2
        };

        Self {
            entries,
            inner: values - entries,
        }
    }

    /// Reads an entry, which leaves at least half of the inner room to those after it.
    fn read(&mut self, json: &str) -> Value {
        let share = self.inner / 2;
        self.inner -= syntax::count_values(json, share).unwrap_or(share);

        read(json, share)
    }
}
