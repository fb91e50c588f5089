//! Times as people give them on a command line.

use std::ops::Range;
use std::time::Duration;

use chrono::{Datelike, NaiveDate};

use super::error::{CommandError, CommandResult};
use crate::model::{Calendar, Problem, Span, Time, lenient};
use crate::os;

/// A date outside these years is a slip, and adding a span to it could overflow.
const SANE_YEARS: Range<i32> = 1970..9000;

/// Parses a span such as `90s` or `2h`. A bare number is seconds.
pub fn parse_span(text: &str) -> Result<Span, Problem> {
    if let Some(duration) = parse_duration(text)
        && let Ok(span) = Span::from_std(duration)
        && span <= lenient::LONGEST
    {
        return Ok(span);
    }

    Err(Problem::new("write it like 90s, 30m or 2h"))
}

/// Parses a time limit, which must leave some time.
pub fn parse_timeout(text: &str) -> Result<Span, Problem> {
    let timeout = parse_span(text)?;
    if timeout.is_zero() {
        return Err(Problem::new(
            "it must be more than 0; leave it out for no limit",
        ));
    }

    Ok(timeout)
}

fn parse_duration(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.parse()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Some(duration);
    }

    humantime::parse_duration(text).ok()
}

pub fn parse_date(text: &str) -> Result<NaiveDate, Problem> {
    match text.parse::<NaiveDate>() {
        Ok(date) if SANE_YEARS.contains(&date.year()) => Ok(date),
        _ => Err(Problem::new("write it like 2026-03-01")),
    }
}

/// Parses a time, a date, or how long ago. A date, and a time without a zone, are the calendar's.
pub fn parse_moment(text: &str, calendar: &Calendar) -> CommandResult<Time> {
    if let Ok(time) = lenient::time(&text.into()) {
        return Ok(time);
    }

    if let Some(local) = lenient::unzoned(text)
        && SANE_YEARS.contains(&local.year())
    {
        return Ok(calendar.moment(local));
    }

    if let Ok(day) = parse_date(text) {
        return Ok(calendar.start_of(day));
    }

    if let Ok(ago) = parse_span(text.trim_end_matches(" ago")) {
        return Ok(os::now() - ago);
    }

    Err(CommandError::usage(
        format!("`{text}` is not a time"),
        "write it like 2026-03-01T21:00:00Z, 2026-03-01 or 2h",
    ))
}
