//! Times as people give them on a command line.

use std::time::Duration;

use chrono::NaiveDate;

use super::error::{CommandError, CommandResult};
use crate::model::{Calendar, Problem, Span, Time, lenient};
use crate::os;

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
    lenient::date(text).ok_or_else(|| Problem::new("write it like 2026-03-01"))
}

/// Parses a time, a date, or how long ago. A date, and a time without a zone, are the calendar's.
pub fn parse_moment(text: &str, calendar: &Calendar) -> CommandResult<Time> {
    if let Some(time) = calendar.read_moment(text) {
        return Ok(time);
    }

    if let Ok(ago) = parse_span(text.trim_end_matches(" ago")) {
        return Ok(os::now() - ago);
    }

    Err(CommandError::usage(
        format!("`{text}` is not a time"),
        "write it like 2026-03-01T21:00:00Z, 2026-03-01 or 2h",
    ))
}

/// Parses a time or a date as [`parse_moment`] does, or how long from now. It must be still to come.
pub fn parse_end(text: &str, calendar: &Calendar) -> CommandResult<Time> {
    const HELP: &str = "write it like 2027-01-31, \"2027-01-31 09:00\" or 8h";

    let now = os::now();
    let from_now = || parse_span(text).ok().map(|span| now + span);

    match calendar.read_moment(text).or_else(from_now) {
        Some(end) if end > now => Ok(end),
        Some(end) => {
            let end = calendar.date_and_time(end);

            Err(CommandError::usage(
                format!("`{text}` is {end}, which has passed"),
                HELP,
            ))
        }
        None => Err(CommandError::usage(
            format!("`{text}` is not a date, a time with its date, or a span"),
            HELP,
        )),
    }
}
