//! Reads values as people write them, and says why where the meaning is in doubt.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime};
use serde_json::Value;

use super::aliases::{Span, Time};
use super::amount::Amount;
use super::number::bad_value;
pub use super::number::number;
use super::packed;
use super::problem::Problem;

/// Longer spans are cut to this, so that adding one to a time cannot overflow.
pub const LONGEST: Span = Span::days(36_500);

/// The years of a time that can be believed. [`LONGEST`] can be added to any, and leave four digits.
pub const YEARS: Range<i32> = 1970..9000;

/// Numbers that read as `YYYYMMDD`. In a string, `20260301` is a date with no time or zone, and not a moment
/// in 1970.
const COMPACT_DATES: Range<f64> = 19_700_101.0..21_000_000.0;

/// How many seconds, milliseconds, microseconds and nanoseconds make a millisecond.
const UNITS_PER_MILLISECOND: [f64; 4] = [1e-3, 1.0, 1e3, 1e6];

/// A count that would give this many milliseconds since the epoch, past the year 5000, is in a finer unit.
const TOO_MANY_MILLISECONDS: f64 = 1e14;

/// Reads an amount, bare or in a string.
pub fn amount(value: &Value) -> Result<Amount, Problem> {
    Amount::from_json(value)
}

/// Reads an amount that is not negative.
pub fn quantity(value: &Value) -> Result<Amount, Problem> {
    let amount = amount(value)?;
    if amount < Amount::ZERO {
        return Err(bad_value(value, "is negative"));
    }

    Ok(amount)
}

/// Returns the usual spelling of a unit. The two units that agents report by themselves have one each.
pub fn unit(word: String) -> String {
    match word.to_lowercase().as_str() {
        "usd" | "$" | "dollars" => "usd".to_owned(),
        "tokens" => "tokens".to_owned(),
        _ => word,
    }
}

/// Returns a number of seconds as a span, of at most [`LONGEST`].
pub fn seconds(seconds: Amount) -> Span {
    Span::microseconds(seconds.millionths()).min(LONGEST)
}

/// Reads `true`, `yes` or `1`, or `false`, `no` or `0`, bare or in a string of either case.
pub fn boolean(value: &Value) -> Result<bool, Problem> {
    if let Ok(text) = text(value) {
        match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => return Ok(true),
            "false" | "no" | "0" => return Ok(false),
            _ => {}
        }
    }

    Err(bad_value(value, "is not true or false"))
}

/// Reads a string, or spells out a number or a boolean.
pub fn text(value: &Value) -> Result<String, Problem> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => Err(bad_value(value, "is not text")),
    }
}

/// Returns any value as prose: a string bare, null as nothing, and the rest as JSON.
pub fn prose(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => packed::text(other),
    }
}

/// Reads RFC 3339 and its near spellings, RFC 2822, or a count since the epoch.
pub fn time(value: &Value) -> Result<Time, Problem> {
    if let Some(at) = time_in_any_year(value)
        && YEARS.contains(&at.year())
    {
        return Ok(at);
    }

    Err(not_a_time(value))
}

/// Returns the problem with a value that is no time.
pub(super) fn not_a_time(value: &Value) -> Problem {
    bad_value(value, "is not RFC 3339, or epoch seconds or milliseconds")
}

/// Reads a date such as 2026-03-01.
pub fn date(text: &str) -> Option<NaiveDate> {
    let date: NaiveDate = text.parse().ok()?;

    if YEARS.contains(&date.year()) {
        Some(date)
    } else {
        None
    }
}

/// Reads a date and time that names no zone.
pub fn unzoned(text: &str) -> Option<NaiveDateTime> {
    let text = text.trim();
    let iso = text
        .replacen(' ', "T", 1)
        .replace(',', ".")
        .replace('/', "-");

    iso.parse()
        .or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M"))
        .or_else(|_| NaiveDateTime::parse_from_str(&format!("{iso}:00"), "%Y-%m-%dT%H:%M"))
        .or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y%m%dT%H%M%S%.f"))
        .or_else(|_| NaiveDateTime::parse_from_str(text, "%a %b %e %H:%M:%S %Y"))
        .ok()
}

/// Whether a time with no zone is in a year that can be believed.
pub(super) fn is_believable(local: NaiveDateTime) -> bool {
    YEARS.contains(&local.year())
}

fn time_in_any_year(value: &Value) -> Option<Time> {
    if let Some(text) = value.as_str()
        && let Some(at) = zoned(text.trim())
    {
        return Some(at);
    }

    let count = number(value).ok()?;
    if value.is_string() && COMPACT_DATES.contains(&count) {
        return None;
    }

    since_epoch(count)
}

/// Reads a date and time that names its zone, trying the commonest spelling first.
fn zoned(text: &str) -> Option<Time> {
    let in_format = |format| DateTime::parse_from_str(&text.replace('Z', "+00"), format);

    let at = DateTime::parse_from_rfc3339(text)
        .or_else(|_| text.replace(',', ".").parse())
        .or_else(|_| DateTime::parse_from_rfc2822(text))
        .or_else(|_| in_format("%Y%m%dT%H%M%S%.f%#z"))
        .or_else(|_| in_format("%Y-%m-%dT%H:%M%#z"))
        .ok()?;

    Some(at.to_utc())
}

/// Reads a count of seconds, milliseconds, microseconds or nanoseconds, which are told apart by size.
fn since_epoch(count: f64) -> Option<Time> {
    for units_per_millisecond in UNITS_PER_MILLISECOND {
        let milliseconds = count / units_per_millisecond;
        if milliseconds < TOO_MANY_MILLISECONDS {
            return DateTime::from_timestamp_millis(milliseconds.round() as i64);
        }
    }

    None
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    use serde_json::json;

    use super::*;

    fn complaint<T: Debug>(result: Result<T, Problem>) -> String {
        result.unwrap_err().to_string()
    }

    #[test]
    fn every_spelling_of_a_time_means_the_same() {
        let spellings = [
            json!("2026-01-15T10:00:00Z"),
            json!("2026-01-15 18:00:00+08:00"),
            json!("2026-01-15T18:00:00+0800"),
            json!("2026-01-15t10:00:00.000z"),
            json!("2026-01-15 10:00:00 UTC"),
            json!("2026-01-15T10:00:00,000Z"),
            json!("Thu, 15 Jan 2026 10:00:00 GMT"),
            json!("20260115T100000Z"),
            json!("2026-01-15T10:00Z"),
            json!(1768471200),
            json!(1768471200000_i64),
            json!("1768471200"),
            json!(1768471200.0),
            json!(1768471200000000_i64),
            json!(1768471200000000000_i64),
        ];

        for spelling in spellings {
            let timestamp = time(&spelling).map(|at| at.timestamp());

            assert_eq!(timestamp, Ok(1768471200), "{spelling}");
        }
    }

    #[test]
    fn a_compact_date_is_not_taken_for_a_moment_in_1970() {
        assert_eq!(
            complaint(time(&json!("20260301"))),
            r#""20260301" is not RFC 3339, or epoch seconds or milliseconds"#
        );
    }

    #[test]
    fn a_doubtful_amount_names_the_doubt() {
        assert_eq!(
            complaint(amount(&json!("1,234"))),
            r#""1,234" has a comma, which could mean decimals or thousands"#
        );
        assert_eq!(
            complaint(amount(&json!("NaN"))),
            "NaN is not a finite number"
        );
        assert_eq!(
            complaint(amount(&json!("1e300"))),
            r#""1e300" is above 9.2 trillion"#
        );
        assert!(amount(&json!(1e300)).is_err());
        assert_eq!(complaint(quantity(&json!(-1))), "-1 is negative");
    }

    #[test]
    fn an_amount_may_be_text_among_spaces() {
        assert_eq!(
            amount(&json!(" 12.5 ")),
            Ok(Amount::from_millionths(12_500_000))
        );
    }

    #[test]
    fn a_boolean_has_several_spellings() {
        assert_eq!(boolean(&json!(" Yes ")), Ok(true));
        assert_eq!(boolean(&json!(0)), Ok(false));
        assert_eq!(complaint(boolean(&json!([]))), "[] is not true or false");
    }
}
