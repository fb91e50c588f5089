//! The wait that a server asks for when it refuses.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::{DATE, HeaderMap, HeaderName, RETRY_AFTER};

/// Reads `Retry-After`, in seconds or as a date. A date that is past asks for no wait.
///
/// A date is set against the reply's own `Date`, if it has one, since our clock may differ.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    if let Ok(seconds) = text_of(headers, &RETRY_AFTER)?.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }

    let until = date_of(headers, &RETRY_AFTER)?;
    let now = date_of(headers, &DATE).unwrap_or_else(Utc::now);

    (until - now).to_std().ok()
}

fn text_of<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn date_of(headers: &HeaderMap, name: &HeaderName) -> Option<DateTime<Utc>> {
    let date = DateTime::parse_from_rfc2822(text_of(headers, name)?).ok()?;

    Some(date.to_utc())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_asked_by(value: &str) -> Option<u64> {
        let mut headers = HeaderMap::new();
        headers.insert(DATE, "Sun, 27 Dec 2026 07:00:00 GMT".parse().unwrap());
        headers.insert(RETRY_AFTER, value.parse().unwrap());

        retry_after(&headers).map(|wait| wait.as_secs())
    }

    #[test]
    fn a_wait_is_given_in_seconds_or_as_a_date() {
        assert_eq!(seconds_asked_by("120"), Some(120));
        assert_eq!(seconds_asked_by("Sun, 27 Dec 2026 07:05:00 GMT"), Some(300));
    }

    #[test]
    fn what_is_past_or_no_time_asks_for_no_wait() {
        for value in ["Sun, 27 Dec 2026 06:00:00 GMT", "-5", "inf", "1e99", "soon"] {
            assert_eq!(seconds_asked_by(value), None, "{value}");
        }
    }
}
