//! The small value types of the file, each with errors that show how to write it.

use std::borrow::Cow;

use chrono::NaiveTime;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::config::command::Command;
use crate::model::{Amount, Cost, Problem, Span, lenient};
use crate::protocol;

/// The spellings of a time of day, once it is in upper case with no spaces.
const TIME_FORMATS: [&str; 3] = ["%H:%M", "%H:%M:%S", "%I:%M%p"];

/// Gets at what a key means, whether or not the file may leave it out.
pub trait KeyMeaning {
    type Value;

    fn value(&self) -> Self::Value;
}

impl<T: KeyMeaning> KeyMeaning for Option<T> {
    type Value = Option<T::Value>;

    fn value(&self) -> Self::Value {
        self.as_ref().map(T::value)
    }
}

/// Declares a value type: what it means, the function that reads it from any TOML, and its part of the JSON Schema.
macro_rules! value_type {
    (
        $name:ident($meaning:ty),
        read: $read:path,
        schema_name: $schema_name:literal,
        schema: $schema:tt,
    ) => {
        #[derive(Clone, Debug)]
        pub struct $name($meaning);

        impl KeyMeaning for $name {
            type Value = $meaning;

            fn value(&self) -> $meaning {
                Clone::clone(&self.0)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let written = deserialize_as_json(deserializer)?;

                $read(&written).map(Self).map_err(D::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                $schema_name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

value_type! {
    DurationValue(Span),
    read: read_duration,
    schema_name: "Duration",
    schema: {"type": "string", "examples": ["500ms", "15m", "4h", "30d"]},
}

value_type! {
    SizeValue(u64),
    read: read_size,
    schema_name: "Size",
    schema: {"type": ["string", "integer"], "examples": ["256KiB", "16MiB"]},
}

value_type! {
    TimeOfDayValue(NaiveTime),
    read: read_time_of_day,
    schema_name: "TimeOfDay",
    schema: {"type": "string", "examples": ["21:00"]},
}

// Only the calendar can place it, so it stays text here.
value_type! {
    MomentValue(String),
    read: lenient::text,
    schema_name: "Moment",
    schema: {"type": "string", "examples": ["2027-01-31", "2027-01-31 09:00"]},
}

value_type! {
    NumberValue(Amount),
    read: lenient::amount,
    schema_name: "Number",
    schema: {"type": "number"},
}

value_type! {
    QuantityValue(Amount),
    read: lenient::quantity,
    schema_name: "Quantity",
    schema: {"type": "number", "minimum": 0},
}

value_type! {
    CountValue(u32),
    read: read_count,
    schema_name: "Count",
    schema: {"type": "integer", "minimum": 0},
}

value_type! {
    CostValue(Cost),
    read: protocol::cost,
    schema_name: "CostValue",
    schema: {"type": ["number", "object"], "additionalProperties": {"type": "number"}},
}

value_type! {
    CommandValue(Command),
    read: read_command,
    schema_name: "CommandValue",
    schema: {"type": ["array", "string"], "items": {"type": "string"}},
}

value_type! {
    FrameValue(Value),
    read: read_frame,
    schema_name: "Frame",
    schema: {"type": ["object", "array", "string"]},
}

value_type! {
    KeysValue(Vec<String>),
    read: read_keys,
    schema_name: "Keys",
    schema: {"type": ["array", "string"], "items": {"type": "string"}},
}

value_type! {
    TextValue(String),
    read: lenient::text,
    schema_name: "Text",
    schema: {"type": ["string", "number", "boolean"]},
}

/// Reads any TOML value as JSON, so that the config and agents' events share their readers. A bare time becomes text.
fn deserialize_as_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    let value = toml::Value::deserialize(deserializer)?;
    if let toml::Value::Datetime(time) = value {
        return Ok(Value::String(time.to_string()));
    }

    serde_json::to_value(value).map_err(D::Error::custom)
}

fn read_duration(value: &Value) -> Result<Span, Problem> {
    let text = lenient::prose(value);

    if let Ok(duration) = humantime::parse_duration(text.trim())
        && let Ok(span) = Span::from_std(duration)
    {
        return Ok(span.min(lenient::LONGEST));
    }

    Err(Problem::new(format!("{value} is not a duration"))
        .with_help("give a number and a unit in quotes, such as \"30s\", \"15m\" or \"4h\""))
}

fn read_size(value: &Value) -> Result<u64, Problem> {
    let text = lenient::prose(value).to_lowercase();
    let unit_start = text.find(char::is_alphabetic).unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);

    if let Ok(number) = number.trim().parse::<f64>()
        && let Some(unit_bytes) = bytes_in(unit.trim())
    {
        let bytes = (number * f64::from(unit_bytes)) as u64;
        if bytes > 0 {
            return Ok(bytes);
        }
    }

    Err(Problem::new(format!("{value} is not a size"))
        .with_help("write it like \"256KiB\" or \"16MiB\""))
}

fn bytes_in(unit: &str) -> Option<u32> {
    match unit {
        "" | "b" => Some(1),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        "kib" => Some(1 << 10),
        "mib" => Some(1 << 20),
        "gib" => Some(1 << 30),
        _ => None,
    }
}

fn read_time_of_day(value: &Value) -> Result<NaiveTime, Problem> {
    let mut text = lenient::prose(value).trim().to_uppercase().replace(' ', "");

    // A time such as "9pm" needs its minutes before it will parse.
    if !text.contains(':') {
        text = text.replace("AM", ":00AM").replace("PM", ":00PM");
    }

    for format in TIME_FORMATS {
        if let Ok(time) = NaiveTime::parse_from_str(&text, format) {
            return Ok(time);
        }
    }

    Err(Problem::new(format!("{value} is not a time of day")).with_help("write it like \"21:00\""))
}

fn read_count(value: &Value) -> Result<u32, Problem> {
    let number = lenient::number(value)?;

    let is_whole = number.fract() == 0.0;
    let is_in_range = (0.0..=f64::from(u32::MAX)).contains(&number);
    if !is_whole || !is_in_range {
        return Err(Problem::new(format!(
            "{value} is not a whole number of zero or more"
        )));
    }

    Ok(number as u32)
}

fn read_command(value: &Value) -> Result<Command, Problem> {
    match value {
        Value::String(line) if !line.trim().is_empty() => Ok(Command::Shell(line.clone())),
        Value::Array(words) if !words.is_empty() => read_texts(words).map(Command::Argv),
        _ => Err(Problem::new(format!("{value} is not a command")).with_help(
            "give an array such as [\"python3\", \"agent.py\"], or a string for `sh -c`",
        )),
    }
}

/// Reads a frame that is written either in TOML, or as JSON in a string.
fn read_frame(value: &Value) -> Result<Value, Problem> {
    let Value::String(json) = value else {
        return Ok(value.clone());
    };

    serde_json::from_str(json)
        .map_err(|error| Problem::new(format!("the frame is not JSON: {error}")))
}

/// Reads one key, or an array of them.
fn read_keys(value: &Value) -> Result<Vec<String>, Problem> {
    match value {
        Value::Array(keys) => read_texts(keys),
        key => Ok(vec![lenient::text(key)?]),
    }
}

fn read_texts(values: &[Value]) -> Result<Vec<String>, Problem> {
    values.iter().map(lenient::text).collect()
}
