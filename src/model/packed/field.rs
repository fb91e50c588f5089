//! For `#[serde(with = "packed::field")]`, on each field of ours that holds JSON from outside.
//!
//! The field is read by itself, so it does not matter how deep our own envelopes put it.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::read::{SHRUNK_VALUES, WHOLE_VALUES, into_object, read};
use super::write::Whole;
use crate::model::aliases::Object;

/// The type of such a field.
pub trait JsonField: Sized {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    /// Returns `None` for a value that the field cannot hold.
    fn from_value(value: Value) -> Option<Self>;
}

pub fn serialize<T: JsonField, S: Serializer>(field: &T, serializer: S) -> Result<S::Ok, S::Error> {
    field.write(serializer)
}

pub fn deserialize<'de, T: JsonField, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    read_field(from, WHOLE_VALUES)
}

/// The same for a field that is kept [shrunk](super::shrink).
pub mod shrunk {
    pub use super::serialize;
    use super::{Deserializer, JsonField, SHRUNK_VALUES, read_field};

    pub fn deserialize<'de, T: JsonField, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        read_field(from, SHRUNK_VALUES)
    }
}

fn read_field<'de, T: JsonField, D: Deserializer<'de>>(
    from: D,
    room: usize,
) -> Result<T, D::Error> {
    let json = Box::<RawValue>::deserialize(from)?;

    T::from_value(read(json.get(), room)).ok_or_else(|| D::Error::custom("expected an object"))
}

impl JsonField for Value {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Whole(self).serialize(serializer)
    }

    fn from_value(value: Value) -> Option<Self> {
        Some(value)
    }
}

impl JsonField for Object {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Whole(self).serialize(serializer)
    }

    fn from_value(value: Value) -> Option<Self> {
        into_object(value)
    }
}

impl<T: JsonField> JsonField for Option<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Some(field) => field.write(serializer),
            None => serializer.serialize_none(),
        }
    }

    fn from_value(value: Value) -> Option<Self> {
        if value.is_null() {
            return Some(None);
        }

        T::from_value(value).map(Some)
    }
}

impl<T: JsonField> JsonField for Box<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::write(self, serializer)
    }

    fn from_value(value: Value) -> Option<Self> {
        T::from_value(value).map(Self::new)
    }
}
