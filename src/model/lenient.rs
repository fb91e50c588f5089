//! Reads values as people write them, and says why where the meaning is in doubt.

use chrono::{DateTime, Datelike, NaiveDateTime};
use serde_json::Value;

use super::{Amount, Problem, Span, Time, words};

/// Longer spans are cut to this, so that adding one to a time cannot overflow.
pub const LONGEST: Span = Span::days(36_500);

/// Quotes `value`, and says what is wrong with it.
fn doubt(value: &Value, fault: &str) -> Problem {
    let shown = words::clip(&value.to_string(), 60);

    Problem::new(format!("{shown} {fault}"))
}

pub fn number(value: &Value) -> Result<f64, Problem> {
    let number = match value {
        Value::String(text) if text.contains(',') => {
            return Err(doubt(
                value,
                "has a comma, which could mean decimals or thousands",
            ));
        }
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    number
        .filter(|number| number.is_finite())
        .ok_or_else(|| doubt(value, "is not a number"))
}

pub fn amount(value: &Value) -> Result<Amount, Problem> {
    let number = number(value)?;
    let rounded = Amount::from_f64(number).ok_or_else(|| doubt(value, "is above 9.2 trillion"))?;
    Ok(if number.fract() == 0.0 {
        Amount::whole(number as i64)
    } else {
        rounded
    })
}

pub fn quantity(value: &Value) -> Result<Amount, Problem> {
    Some(amount(value)?)
        .filter(|&it| it >= Amount::ZERO)
        .ok_or_else(|| doubt(value, "is negative"))
}

/// The two units that agents report by themselves have one spelling each.
pub fn unit(word: String) -> String {
    match word.to_lowercase().as_str() {
        "usd" | "$" | "dollars" => "usd".into(),
        "tokens" => "tokens".into(),
        _ => word,
    }
}

pub fn seconds(seconds: Amount) -> Span {
    Span::microseconds(seconds.millionths()).min(LONGEST)
}

pub fn boolean(value: &Value) -> Result<bool, Problem> {
    match text(value)
        .map(|text| text.trim().to_lowercase())
        .as_deref()
    {
        Ok("true" | "yes" | "1") => Ok(true),
        Ok("false" | "no" | "0") => Ok(false),
        _ => Err(doubt(value, "is not true or false")),
    }
}

/// A string, or a number or boolean spelt out.
pub fn text(value: &Value) -> Result<String, Problem> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(doubt(value, "is not text")),
    }
}

/// Any value as prose: strings bare, null empty, the rest as JSON.
pub fn prose(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// RFC 3339 and its near spellings, RFC 2822, or a count since the epoch.
pub fn time(value: &Value) -> Result<Time, Problem> {
    let parsed = match (
        value.as_str().and_then(|text| zoned(text.trim())),
        number(value),
    ) {
        (Some(at), _) => Some(at),
        // `20260301` is a date with no time or zone, and not a moment in 1970.
        (None, Ok(19_700_101.0..21_000_000.0)) if value.is_string() => None,
        (None, Ok(count)) => since_epoch(count),
        (None, Err(_)) => None,
    };
    parsed
        .filter(|at| (1970..9000).contains(&at.year()))
        .ok_or_else(|| match value.as_str().and_then(unzoned) {
            Some(_) => doubt(value, "has no time zone; add Z or an offset such as +08:00"),
            None => doubt(value, "is not RFC 3339, or epoch seconds or milliseconds"),
        })
}

/// A date and time that names no zone.
pub fn unzoned(text: &str) -> Option<NaiveDateTime> {
    let text = text.trim().replacen(' ', "T", 1).replace(',', ".");
    text.parse()
        .ok()
        .or_else(|| NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M").ok())
}

fn zoned(text: &str) -> Option<Time> {
    DateTime::parse_from_rfc3339(text)
        .or_else(|_| text.replace(',', ".").parse())
        .or_else(|_| DateTime::parse_from_rfc2822(text))
        .or_else(|_| DateTime::parse_from_str(&text.replace('Z', "+00"), "%Y%m%dT%H%M%S%.f%#z"))
        .or_else(|_| DateTime::parse_from_str(&text.replace('Z', "+00"), "%Y-%m-%dT%H:%M%#z"))
        .ok()
        .map(|at| at.to_utc())
}

/// Seconds, milliseconds, microseconds and nanoseconds are told apart by size.
fn since_epoch(count: f64) -> Option<Time> {
    let per_milli = [1e-3, 1.0, 1e3, 1e6]
        .into_iter()
        .find(|per_milli| count / per_milli < 1e14)?;
    DateTime::from_timestamp_millis((count / per_milli).round() as i64)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_of_a_time_means_the_same() {
        let spellings = json!([
            "2026-01-15T10:00:00Z",
            "2026-01-15 18:00:00+08:00",
            "2026-01-15T18:00:00+0800",
            "2026-01-15t10:00:00.000z",
            "2026-01-15 10:00:00 UTC",
            "2026-01-15T10:00:00,000Z",
            "Thu, 15 Jan 2026 10:00:00 GMT",
            "20260115T100000Z",
            "2026-01-15T10:00Z",
            1768471200,
            1768471200000_i64,
            "1768471200",
            1768471200.0,
            1768471200000000_i64
        ]);
        for spelling in spellings.as_array().unwrap() {
            assert_eq!(
                time(spelling).map(|at| at.timestamp()),
                Ok(1768471200),
                "{spelling}"
            );
        }
    }

    #[test]
    fn doubtful_values_name_the_doubt() {
        assert!(
            time(&json!("2026-01-15T10:00:00"))
                .unwrap_err()
                .what
                .contains("no time zone")
        );
        assert!(amount(&json!("1,234")).unwrap_err().what.contains("comma"));
        assert!(
            amount(&json!("NaN"))
                .unwrap_err()
                .what
                .contains("not a number")
        );
        assert!(amount(&json!(1e300)).unwrap_err().what.contains("trillion"));
        assert_eq!(
            amount(&json!(" 12.5 ")),
            Ok(Amount::from_millionths(12_500_000))
        );
    }
}
