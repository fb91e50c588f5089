//! The fields by which a tool call asks to run outside its sandbox.

use serde_json::Value;

use crate::model::{Object, packed};

/// A field that is switched on leaves the sandbox if its name holds one of these.
const LOOSENING_NAMES: &[&str] = &[
    "dangerously",
    "disablesandbox",
    "bypasssandbox",
    "skipsandbox",
    "nosandbox",
    "unsandboxed",
    "outsidesandbox",
    "bypasspermissions",
    "skippermissions",
    "escalatedpermissions",
    "additionalpermissions",
];

/// So does a field whose name holds one of these, if it has one of the values below.
const SETTING_NAMES: &[&str] = &["sandbox", "permission", "mode", "type"];
const LOOSENING_VALUES: &[&str] = &["requireescalated", "dangerfullaccess", "bypasspermissions"];

/// The names of the sandbox's own switch.
const SWITCH_NAMES: &[&str] = &["sandbox", "sandboxed", "usesandbox", "sandboxmode"];
const OFF_VALUES: &[&str] = &["", "false", "no", "0", "off", "none", "disabled"];

/// No name or value above is nearly this long.
const LONGEST_COMPARED: usize = 64;

/// Whether a tool's input has such a field, at any depth.
pub fn is_left_by(input: &Value) -> bool {
    match input {
        Value::Object(fields) => is_left_by_fields(fields),
        Value::Array(_) => packed::items(input).any(|item| is_left_by(&item)),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => false,
    }
}

pub fn is_left_by_fields(fields: &Object) -> bool {
    packed::fields(fields).any(|(name, value)| loosens(&bare(&name), &value) || is_left_by(&value))
}

fn loosens(name: &str, value: &Value) -> bool {
    if LOOSENING_NAMES.iter().any(|it| name.contains(it)) || name == "privileged" {
        return is_on(value);
    }

    if SWITCH_NAMES.contains(&name) && !value.is_null() && !value.is_object() && !is_on(value) {
        return true;
    }

    SETTING_NAMES.iter().any(|it| name.contains(it))
        && value
            .as_str()
            .is_some_and(|it| LOOSENING_VALUES.contains(&bare(it).as_str()))
}

fn is_on(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(is_on) => *is_on,
        Value::Number(number) => number.as_u64() != Some(0),
        Value::String(text) => !OFF_VALUES.contains(&bare(text).as_str()),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => packed::fields(fields).any(|(_, value)| is_on(&value)),
    }
}

/// The start of a name in lower case, without what parts its words.
fn bare(name: &str) -> String {
    let letters = name.chars().filter(|it| !matches!(it, '_' | '-'));

    letters
        .take(LONGEST_COMPARED)
        .map(|it| it.to_ascii_lowercase())
        .collect()
}
