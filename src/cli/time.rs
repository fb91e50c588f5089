//! Times as people give them on a command line.

use chrono::{Datelike, NaiveDate};

use super::Failure;
use crate::model::{Calendar, Span, Time, lenient};

const LONGEST: Span = Span::days(36_500);

/// `90s` or `2h`; a bare number is seconds.
pub fn span(text: &str) -> Result<Span, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok());
    let span = seconds
        .or(humantime::parse_duration(text).ok())
        .and_then(|duration| Span::from_std(duration).ok());
    span.filter(|span| *span <= LONGEST)
        .ok_or("write it like 90s, 30m or 2h".into())
}

/// A time, one without a zone or a date in the config's zone, or how long ago.
pub fn moment(text: &str, calendar: &Calendar) -> Result<Time, Failure> {
    let is_sane = |date: NaiveDate| (1970..9000).contains(&date.year());
    let local = || {
        lenient::unzoned(text)
            .filter(|at| is_sane(at.date()))
            .map(|at| calendar.moment(at))
    };
    let day = || {
        text.parse()
            .ok()
            .filter(|day| is_sane(*day))
            .map(|day| calendar.start_of(day))
    };
    let ago = || {
        span(text.trim_end_matches(" ago"))
            .ok()
            .map(|span| crate::os::now() - span)
    };
    let found = lenient::time(&text.into())
        .ok()
        .or_else(local)
        .or_else(day)
        .or_else(ago);
    found.ok_or_else(|| {
        Failure::Usage(format!(
            "`{text}` is not a time\nhelp: write it like 2026-03-01T21:00:00Z, 2026-03-01 or 2h"
        ))
    })
}
