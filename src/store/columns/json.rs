//! Columns that hold JSON.

use std::collections::BTreeMap;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, Null, ToSqlOutput, ValueRef};
use rusqlite::{Row, ToSql};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Object, packed};

/// A model type that is stored as JSON, in a shape of the store's own.
///
/// The model's serde derives are for the socket and the log, and are free to change. This is not.
pub trait Shape: Sized {
    type Stored: Serialize + DeserializeOwned;

    fn to_stored(&self) -> Self::Stored;

    fn from_stored(stored: Self::Stored) -> Self;
}

/// Binds a value as JSON text. `None` is SQL's `NULL`.
pub struct Json<'a, T>(pub &'a T);

impl<T: Shape> ToSql for Json<'_, T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let Self(value) = self;
        let text = json_text(&value.to_stored())?;

        if text == "null" {
            return Ok(Null.into());
        }

        Ok(text.into())
    }
}

/// Returns a stored shape as the text of its column.
pub fn json_text(stored: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(stored)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Reads what [`Json`] wrote.
pub fn get_json<T: Shape>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    let Parsed(stored) = row.get(column)?;

    Ok(T::from_stored(stored))
}

/// A stored shape, parsed from its column.
pub struct Parsed<T>(pub T);

impl<T: DeserializeOwned> FromSql for Parsed<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str_or_null()?.unwrap_or("null");

        serde_json::from_str(text)
            .map(Self)
            .map_err(FromSqlError::other)
    }
}

impl Shape for String {
    type Stored = Self;

    fn to_stored(&self) -> Self {
        self.clone()
    }

    fn from_stored(stored: Self) -> Self {
        stored
    }
}

impl Shape for u64 {
    type Stored = Self;

    fn to_stored(&self) -> Self {
        *self
    }

    fn from_stored(stored: Self) -> Self {
        stored
    }
}

/// Fields that came from outside, as they came.
#[derive(Serialize, Deserialize)]
pub struct StoredFields(#[serde(with = "packed::field::shrunk")] Object);

impl Shape for Object {
    type Stored = StoredFields;

    fn to_stored(&self) -> StoredFields {
        StoredFields(self.clone())
    }

    fn from_stored(StoredFields(fields): StoredFields) -> Self {
        fields
    }
}

impl<T: Shape> Shape for Option<T> {
    type Stored = Option<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.map(T::from_stored)
    }
}

impl<T: Shape> Shape for Box<T> {
    type Stored = T::Stored;

    fn to_stored(&self) -> Self::Stored {
        T::to_stored(self)
    }

    fn from_stored(stored: Self::Stored) -> Self {
        Self::new(T::from_stored(stored))
    }
}

impl<T: Shape> Shape for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::from_stored).collect()
    }
}

impl<T: Shape> Shape for BTreeMap<String, T> {
    type Stored = BTreeMap<String, T::Stored>;

    fn to_stored(&self) -> Self::Stored {
        self.iter()
            .map(|(name, value)| (name.clone(), value.to_stored()))
            .collect()
    }

    fn from_stored(stored: Self::Stored) -> Self {
        stored
            .into_iter()
            .map(|(name, value)| (name, T::from_stored(value)))
            .collect()
    }
}
