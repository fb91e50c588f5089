//! Columns that hold a time or a day.

use std::str::FromStr;

use chrono::{NaiveDate, ParseError, SecondsFormat};
use rusqlite::Row;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};

use crate::model::Time;

/// Returns the time in RFC 3339, with a `Z`, and a fraction only if it has one.
///
/// Loading sorts this text and pruning compares it, so it must stay in this form.
pub fn time_text(at: Time) -> String {
    at.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Returns what the text of every time in `at`'s second begins with. It sorts before them all.
pub fn second_text(at: Time) -> String {
    at.format("%Y-%m-%dT%H:%M:%S").to_string()
}

/// Reads a time that is kept as milliseconds since the epoch.
pub fn get_milliseconds(row: &Row<'_>, column: &str) -> rusqlite::Result<Time> {
    Ok(Time::from_timestamp_millis(row.get(column)?).unwrap_or_default())
}

pub fn get_time(row: &Row<'_>, column: &str) -> rusqlite::Result<Time> {
    let Dated(at) = row.get(column)?;

    Ok(at)
}

pub fn get_optional_time(row: &Row<'_>, column: &str) -> rusqlite::Result<Option<Time>> {
    let dated: Option<Dated<Time>> = row.get(column)?;

    Ok(dated.map(|Dated(at)| at))
}

pub fn get_day(row: &Row<'_>, column: &str) -> rusqlite::Result<NaiveDate> {
    let Dated(day) = row.get(column)?;

    Ok(day)
}

/// A time or a day, parsed from its column.
struct Dated<T>(T);

impl<T: FromStr<Err = ParseError>> FromSql for Dated<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str()?;

        text.parse().map(Self).map_err(FromSqlError::other)
    }
}
