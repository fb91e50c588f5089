//! Finds an event's type and its fields, in whichever envelope they came.

use serde_json::Value;

use super::streamed;
use crate::model::{DATA_PREFIX, Object};

/// The field that holds a server-sent event's name, where its data has a type of its own.
pub const SSE_NAME: &str = "sse_event";

/// The field that holds the name in `{"event": "token", "data": …}`.
pub const EVENT_NAME: &str = "event";

const TYPE_KEYS: [&str; 2] = ["type", "event_type"];

/// Whether a field of this name may hold or name the event, beside a `type`.
pub fn is_envelope_field(name: &str) -> bool {
    matches!(name, "data" | "event_type" | SSE_NAME)
}

/// Takes the event's type out of `frame`, and moves the fields of its `data` to the top.
///
/// The type may be under either of its names, at the top or in `data`.
pub fn open_envelope(frame: &mut Object) -> Option<String> {
    let mut kind = open_one_envelope(frame)?;

    // A chat's `step` has no tool of its own, and only wraps the event that it tells of.
    if kind == "step" && frame.get("tool").is_none_or(Value::is_null) && type_in(frame).is_some() {
        kind = open_one_envelope(frame)?;
    }

    // The log has its own use for that name.
    if let Some(inner_type) = frame.shift_remove("type")
        && inner_type != kind
    {
        set_aside("type", inner_type, frame);
    }

    Some(kind)
}

fn open_one_envelope(frame: &mut Object) -> Option<String> {
    let kind = take_outer_name(frame).or_else(|| take_type(frame));

    if !frame.get("data").is_some_and(Value::is_object) {
        return kind;
    }

    if let Some(Value::Object(data)) = frame.shift_remove("data") {
        move_to_top(data, frame);
    }

    kind.or_else(|| take_type(frame))
}

/// Takes the name that the event came under, if that says more than the type inside it.
///
/// Loggers put any words under `event`, so only those of the usual vocabulary count.
fn take_outer_name(frame: &mut Object) -> Option<String> {
    let data = frame.get("data");
    let outer_type = type_in(frame);

    let key = if frame.contains_key(SSE_NAME) {
        SSE_NAME
    } else if data.is_some() && outer_type.is_none() {
        EVENT_NAME
    } else {
        return None;
    };
    let name = frame.get(key)?.as_str()?.to_owned();

    let is_telling = match outer_type.or_else(|| type_in(data?.as_object()?)) {
        Some(kind) => streamed::says_more(&name, kind),
        None => streamed::is_stream_word(&name),
    };
    if !is_telling {
        return None;
    }

    frame.shift_remove(key);
    Some(name)
}

fn type_in(fields: &Object) -> Option<&str> {
    TYPE_KEYS.iter().find_map(|key| fields.get(*key)?.as_str())
}

fn take_type(frame: &mut Object) -> Option<String> {
    for key in TYPE_KEYS {
        if frame.get(key).is_some_and(Value::is_string)
            && let Some(Value::String(kind)) = frame.shift_remove(key)
        {
            return Some(kind);
        }
    }

    None
}

fn move_to_top(data: Object, frame: &mut Object) {
    for (name, value) in data {
        match frame.get(&name) {
            Some(outer) if *outer == value => {}
            Some(_) => set_aside(&name, value, frame),
            // The log numbers its lines under that name.
            None if name == "seq" => set_aside(&name, value, frame),
            None => {
                frame.insert(name, value);
            }
        }
    }
}

/// Keeps a field of the event's data whose name is taken.
fn set_aside(name: &str, value: Value, frame: &mut Object) {
    if !value.is_null() {
        frame.entry(format!("{DATA_PREFIX}{name}")).or_insert(value);
    }
}
