//! The small value types of the file, each with errors that show how to write it.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use chrono::NaiveTime;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Command;
use crate::model::{Amount, Cost, Problem, Span, lenient};

/// Declares a value that is read from any TOML by a function, with its JSON Schema.
macro_rules! value {
    ($name:ident($inner:ty), $schema:tt, $read:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = match toml::Value::deserialize(deserializer)? {
                    toml::Value::Datetime(time) => Value::String(time.to_string()),
                    other => serde_json::to_value(other).map_err(D::Error::custom)?,
                };
                let read: fn(&Value) -> Result<$inner, Problem> = $read;
                read(&value).map(Self).map_err(D::Error::custom)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

value!(Duration(Span), {"type": "string", "examples": ["500ms", "15m", "4h", "30d"]}, |value| {
    let parsed = humantime::parse_duration(lenient::prose(value).trim()).ok().and_then(|it| Span::from_std(it).ok());
    let help = "give a number and a unit in quotes, such as \"30s\", \"15m\" or \"4h\"";
    parsed.map(|span| span.min(lenient::LONGEST)).ok_or_else(|| Problem::new(format!("{value} is not a duration")).with_help(help))
});

value!(Size(u64), {"type": ["string", "integer"], "examples": ["256KiB", "16MiB"]}, |value| {
    let text = lenient::prose(value).to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("", 1.0), ("b", 1.0), ("kb", 1e3), ("mb", 1e6), ("gb", 1e9)];
    let binary = [("kib", 1024.0), ("mib", 1_048_576.0), ("gib", 1_073_741_824.0)];
    let scale = units.iter().chain(&binary).find(|(name, _)| *name == unit.trim());
    let bytes = scale.zip(number.trim().parse::<f64>().ok()).map(|((_, scale), number)| (number * scale) as u64);
    bytes
        .filter(|bytes| *bytes > 0)
        .ok_or_else(|| Problem::new(format!("{value} is not a size")).with_help("write it like \"256KiB\" or \"16MiB\""))
});

value!(TimeOfDay(NaiveTime), {"type": "string", "examples": ["21:00"]}, |value| {
    let text = lenient::prose(value).trim().to_uppercase().replace(' ', "");
    let text = if text.contains(':') { text } else { text.replace("AM", ":00AM").replace("PM", ":00PM") };
    let parsed = ["%H:%M", "%H:%M:%S", "%I:%M%p"].iter().find_map(|format| NaiveTime::parse_from_str(&text, format).ok());
    parsed.ok_or_else(|| Problem::new(format!("{value} is not a time of day")).with_help("write it like \"21:00\""))
});

value!(Number(Amount), {"type": "number"}, lenient::amount);

value!(Quantity(Amount), {"type": "number", "minimum": 0}, lenient::quantity);

value!(Count(u32), {"type": "integer", "minimum": 0}, |value| {
    let number = lenient::number(value)?;
    let whole = number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number);
    whole.then_some(number as u32).ok_or_else(|| Problem::new(format!("{value} is not a whole number of zero or more")))
});

value!(CostValue(Cost), {"type": ["number", "object"], "additionalProperties": {"type": "number"}}, |value| {
    crate::protocol::cost(value)
});

value!(CommandValue(Command), {"type": ["array", "string"], "items": {"type": "string"}}, |value| {
    let help = "give an array such as [\"python3\", \"agent.py\"], or a string for `sh -c`";
    match value {
        Value::String(line) if !line.trim().is_empty() => Ok(Command::Shell(line.clone())),
        Value::Array(words) if !words.is_empty() => {
            words.iter().map(lenient::text).collect::<Result<_, _>>().map(Command::Argv)
        }
        _ => Err(Problem::new(format!("{value} is not a command")).with_help(help)),
    }
});

value!(Frame(Value), {"type": ["object", "array", "string"]}, |value| match value {
    Value::String(json) => serde_json::from_str(json).map_err(|error| Problem::new(format!("the frame is not JSON: {error}"))),
    other => Ok(other.clone()),
});

value!(Keys(Vec<String>), {"type": ["array", "string"], "items": {"type": "string"}}, |value| match value {
    Value::Array(keys) => keys.iter().map(lenient::text).collect(),
    key => Ok(vec![lenient::text(key)?]),
});

value!(Text(String), {"type": ["string", "number", "boolean"]}, lenient::text);

/// A table that keeps the order of the file.
#[derive(Clone, Debug)]
pub struct Ordered<T>(pub Vec<(String, T)>);

impl<T> Default for Ordered<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Ordered<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Ordered<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table with one entry for each name")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Ordered)
            }
        }
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<T: JsonSchema> JsonSchema for Ordered<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}Table", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": generator.subschema_for::<T>()})
    }
}
