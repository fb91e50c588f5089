//! The date and time that a logger puts on a line.

use chrono::{DateTime, Datelike, NaiveDateTime};

use crate::model::{Span, Time};
use crate::text::Pattern;

/// A logger's stamp begins within this much of its line. A later time is part of the message.
const STAMP_WITHIN: usize = 80;

static STAMP: Pattern =
    Pattern::any_of(&[r"(?<date>\d{4}[-/]\d\d[-/]\d\d)[T ](?<time>\d\d:\d\d:\d\d)"]);

/// As syslog and `date` write it.
static MONTH_FIRST: Pattern = Pattern::any_of(&[
    r"^\W*([a-z]{3} )?(?<month>[a-z]{3}) +(?<day>\d\d?) (?<time>\d\d:\d\d:\d\d)(( [a-z]{3,5})? (?<year>20\d\d)\b)?",
]);

/// As web servers and mail write it.
static DAY_FIRST: Pattern = Pattern::any_of(&[
    r"\b(?<day>\d\d?)[ /-](?<month>[a-z]{3})[ /-](?<year>\d{4})[ :](?<time>\d\d:\d\d:\d\d)",
]);

/// Epoch seconds in a field. Any further digits are a fraction.
static EPOCH: Pattern = Pattern::any_of(&[r#"\b(time|timestamp|ts)"?[:=] ?(?<seconds>\d{10})"#]);

/// No zone is this far ahead of UTC.
const ZONES_AHEAD: Span = Span::days(1);

/// A numeric stamp at the start of a line, with its fraction, its zone and the punctuation after it.
static LEADING_STAMP: Pattern = Pattern::any_of(&[
    r"^\s*\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z| ?[+-]\d\d:?\d\d)?\]?[\s:|-]*",
]);

/// Returns the line's stamp to the second, in whatever zone it was written.
///
/// One with no year is of the twelve months before `written_at`.
pub fn read(line: &str, written_at: Time) -> Option<NaiveDateTime> {
    let start = &line[..line.floor_char_boundary(STAMP_WITHIN)];

    numeric(start)
        .or_else(|| with_month_name(start, written_at))
        .or_else(|| epoch(start))
}

fn numeric(text: &str) -> Option<NaiveDateTime> {
    let found = STAMP.find(text)?;
    let date = found.group("date")?.replace('/', "-");
    let time = found.group("time")?;

    format!("{date}T{time}").parse().ok()
}

fn with_month_name(text: &str, written_at: Time) -> Option<NaiveDateTime> {
    let found = MONTH_FIRST.find(text).or_else(|| DAY_FIRST.find(text))?;
    let month = found.group("month")?;
    let day = found.group("day")?;
    let time = found.group("time")?;

    let in_year = |year: i32| {
        let stamp = format!("{year} {month} {day} {time}");

        NaiveDateTime::parse_from_str(&stamp, "%Y %b %d %T").ok()
    };
    if let Some(year) = found.group("year") {
        return in_year(year.parse().ok()?);
    }

    let latest = (written_at + ZONES_AHEAD).naive_utc();
    let this_year = in_year(latest.year()).filter(|stamp| *stamp <= latest);

    this_year.or_else(|| in_year(latest.year() - 1))
}

fn epoch(text: &str) -> Option<NaiveDateTime> {
    let seconds = EPOCH.find(text)?.group("seconds")?.parse().ok()?;

    Some(DateTime::from_timestamp(seconds, 0)?.naive_utc())
}

/// Returns the line without the stamp that it begins with.
pub fn without_leading(line: &str) -> &str {
    LEADING_STAMP.find(line).map_or(line, |found| found.rest())
}
