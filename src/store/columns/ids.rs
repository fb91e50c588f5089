//! Ids and names: a counted id is an integer, and a name is text, in a column and in JSON alike.

use rusqlite::ToSql;
use rusqlite::types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef};

use super::json::Shape;
use crate::model::{AgentName, FindingId, PauseId, RuleId, RunId, SessionId};

macro_rules! stored_as_integer {
    ($($id:ty),+) => {$(
        impl ToSql for $id {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                let number = i64::try_from(self.get())
                    .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;

                Ok(number.into())
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                u64::column_result(value).map(Self::new)
            }
        }
    )+};
}

macro_rules! stored_as_text {
    ($($name:ty),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(self.as_str().into())
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str().map(Self::from)
            }
        }

        impl Shape for $name {
            type Stored = String;

            fn to_stored(&self) -> String {
                self.as_str().to_owned()
            }

            fn from_stored(stored: String) -> Self {
                stored.into()
            }
        }
    )+};
}

stored_as_integer!(PauseId, RuleId, RunId);
stored_as_text!(AgentName, FindingId, SessionId);
