//! JSON into and out of jaq, whose own values are a superset of it.

use std::io::{self, Write};

use jaq_json::{Num, Val};
use serde::ser::{Error, Serialize, Serializer};

use super::bounds;
use super::failure::{FilterBound, FilterFailure};
use crate::model::{loose_json, packed};
use crate::text::BYTE_ORDER_MARK;

/// Returns the values in a text, of which there is at least one. `NaN` and `Infinity` are numbers.
pub fn read_values(text: &str) -> Result<Vec<Val>, FilterFailure> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let read = |bytes: &[u8]| jaq_json::read::parse_many(bytes).collect::<Result<Vec<_>, _>>();

    // jaq refuses half of a surrogate pair, which should cost only its own character.
    let values = read(text.as_bytes())
        .or_else(|error| read(loose_json::to_standard(text).as_bytes()).map_err(|_| error))
        .map_err(|error| FilterFailure::NotJson(error.to_string()))?;

    if values.is_empty() {
        return Err(FilterFailure::NotJson("it holds no value".into()));
    }

    Ok(values)
}

/// A filter's output: one line of strict JSON for each value, up to a bound.
pub struct JsonLines {
    bytes: Vec<u8>,
    most_bytes: usize,
    count: usize,
}

impl JsonLines {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            bytes: Vec::new(),
            most_bytes,
            count: 0,
        }
    }

    /// Adds a value. An array stands for its items, and null for nothing.
    pub fn push(&mut self, value: &Val) -> Result<(), FilterFailure> {
        match value {
            Val::Null => Ok(()),
            Val::Arr(items) => items.iter().try_for_each(|item| self.push(item)),
            _ => self.push_line(value),
        }
    }

    fn push_line(&mut self, value: &Val) -> Result<(), FilterFailure> {
        let too_much = FilterFailure::Passed(FilterBound::Output);

        self.count += 1;
        if self.count > bounds::VALUES {
            return Err(too_much);
        }

        match serde_json::to_writer(&mut *self, &StrictJson { value, depth: 0 }) {
            Ok(()) => self.write_all(b"\n").map_err(|_| too_much),
            Err(error) if error.is_io() => Err(too_much),
            Err(error) => Err(FilterFailure::Raised(error.to_string())),
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl Write for JsonLines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.most_bytes {
            return Err(io::ErrorKind::StorageFull.into());
        }

        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes a value as JSON, with null for a number that JSON cannot hold.
struct StrictJson<'a> {
    value: &'a Val,
    depth: usize,
}

impl<'a> StrictJson<'a> {
    fn inner(&self, value: &'a Val) -> Self {
        Self {
            value,
            depth: self.depth + 1,
        }
    }
}

impl Serialize for StrictJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Val::Null => serializer.serialize_unit(),
            Val::Bool(truth) => serializer.serialize_bool(*truth),
            Val::Num(Num::Int(whole)) => whole.serialize(serializer),
            Val::Num(Num::Float(float)) => serializer.serialize_f64(*float),
            Val::Num(digits) => digits
                .to_string()
                .parse::<serde_json::Number>()
                .ok()
                .serialize(serializer),
            Val::BStr(text) | Val::TStr(text) => {
                serializer.serialize_str(&String::from_utf8_lossy(text))
            }
            Val::Arr(_) | Val::Obj(_) if self.depth >= packed::NESTING => Err(S::Error::custom(
                "it gave a value that is nested too deeply",
            )),
            Val::Arr(items) => serializer.collect_seq(items.iter().map(|item| self.inner(item))),
            Val::Obj(fields) => {
                let entries = fields
                    .iter()
                    .map(|(key, value)| (self.inner(key), self.inner(value)));

                serializer.collect_map(entries)
            }
        }
    }
}
