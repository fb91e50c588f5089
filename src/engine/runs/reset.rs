//! When a limit lifts, by the agent's own word.

use chrono::{Datelike, Days, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Weekday};

use crate::model::{Calendar, Outcome, Span, Time, Zone, lenient};
use crate::text::Pattern;

/// A time that passed no longer ago than this is a limit that is late to lift, and not the next day's.
const LATE_TO_LIFT: Span = Span::hours(2);

/// No provider's window is longer than a month, so a later reset is a mistake.
const FARTHEST: Span = Span::days(35);

/// Only this many leads are followed, which bounds the work on a long message.
const MOST_LEADS: usize = 20;

/// The words after which agents name the time.
static LEAD: Pattern = Pattern::any_of(&[
    r#"(?:reset|retry|again|wait|access|available|until)[a-z]*(?:[ _-]?(?:after|at|in|on|for|delay)\b|_at|_after|_in)?(?:_seconds)?[\s:="'\\~]*(?:about )?"#,
    r"reached\|",
]);

static DURATION: Pattern = Pattern::any_of(&[concat!(
    r"^(?P<span>(?:\d+(?:\.\d+)? ?",
    r"(?:weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|ms|[dhms])(?:,? and |,? )?)+)",
    r"(?:$|[^a-z0-9])",
)]);

/// A number with no unit, at the end of its line or JSON value.
static BARE_NUMBER: Pattern =
    Pattern::any_of(&[r#"^(?P<number>\d+(?:\.\d+)?)(?:\.?$|\.\s|[\r\n,;)}"'\\])"#]);

static WEEKDAY: Pattern =
    Pattern::any_of(&[r"^(?P<name>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b[.,]* ?"]);

static RELATIVE_DAY: Pattern = Pattern::any_of(&[r"^(?:today|(?P<tomorrow>tomorrow))\b,? ?"]);

static DATES: [Pattern; 3] = [
    Pattern::any_of(&[r"^(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)[t, ]*"]),
    Pattern::any_of(&[
        r"^(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year>\d{4}))?[, ]*",
    ]),
    Pattern::any_of(&[
        r"^(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>[a-z]{3,9})\b(?:,? (?P<year>\d{4}))?[, ]*",
    ]),
];

static CLOCK: Pattern = Pattern::any_of(&[concat!(
    r"^(?:at )?(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?",
    r"\s?(?:(?P<half>[ap])\.?m\b\.?)?",
)]);

static OFFSET: Pattern = Pattern::any_of(&[r"^ ?(?:utc|gmt)?(?P<offset>[+-]\d\d:?\d\d)"]);

static ZONE: Pattern = Pattern::any_of(&[r"^ ?\(?(?P<name>[a-z][a-z0-9_/+-]*)"]);

/// The zones whose usual short names are not in the zone database, or do not follow summer time there.
const SHORT_ZONES: [(&[&str], &str); 5] = [
    (&["Z"], "UTC"),
    (&["PT", "PST", "PDT"], "America/Los_Angeles"),
    (&["CT", "CDT"], "America/Chicago"),
    (&["ET", "EST", "EDT"], "America/New_York"),
    (&["CEST"], "Europe/Paris"),
];

/// When a limit that was met at `at` lifts: by the result's fields, or else by its summary.
/// With no summary, the agent's `last_words` stand in. A time may be a little past, but one that is
/// long past or absurd is none.
pub fn lifts_at(
    outcome: Option<&Outcome>,
    last_words: &str,
    at: Time,
    calendar: &Calendar,
) -> Option<Time> {
    let is_credible = |until: &Time| (at - LATE_TO_LIFT..=at + FARTHEST).contains(until);

    let stated = outcome.and_then(|outcome| match outcome.retry_after {
        Some(seconds) => Some(at + lenient::seconds(seconds)),
        None => outcome.resets_at,
    });

    let summary = outcome.and_then(|outcome| outcome.summary.as_deref());
    let message = summary.unwrap_or(last_words);

    let stated = stated.filter(is_credible);
    if stated >= Some(at) {
        return stated;
    }

    stated.max(time_in_message(message, at, calendar).filter(is_credible))
}

/// The first time that follows a lead such as "resets" or "try again in".
fn time_in_message(message: &str, now: Time, calendar: &Calendar) -> Option<Time> {
    // Formatted times have these in place of spaces.
    let message = message.replace(['\u{a0}', '\u{202f}'], " ");
    let mut rest = message.as_str();

    for _ in 0..MOST_LEADS {
        rest = LEAD.find(rest)?.rest();

        let found = after_duration(rest, now)
            .or_else(|| by_bare_number(rest, now))
            .or_else(|| by_calendar(rest, now, calendar));

        if found.is_some() {
            return found;
        }
    }

    None
}

/// Reads `34.5s`, `6m0s` or `2 hours and 5 minutes`.
fn after_duration(text: &str, now: Time) -> Option<Time> {
    let span = DURATION.find(text)?.group("span")?.to_lowercase();
    let span = span.replace("and", "").replace(',', "");

    let span = humantime::parse_duration(span.trim()).ok()?;
    now.checked_add_signed(Span::from_std(span).ok()?)
}

/// Reads seconds to wait, or a count since the epoch, which is far larger.
fn by_bare_number(text: &str, now: Time) -> Option<Time> {
    let number = BARE_NUMBER.find(text)?.group("number")?.into();

    match lenient::quantity(&number).map(lenient::seconds) {
        Ok(wait) if wait <= FARTHEST => Some(now + wait),
        Ok(_) | Err(_) => lenient::time(&number).ok(),
    }
}

/// A day, as far as a message names it.
#[derive(Clone, Copy)]
enum NamedDay {
    Unnamed,
    Weekday(Weekday),
    Date(NaiveDate),
    /// This many days after today.
    Ahead(u64),
}

/// Reads a day, a time of day and a zone, each where it is given: `3pm`, `Mon 9am (Europe/Paris)`,
/// `Dec 28th, 2026 4:45 PM`, `2026-12-28T16:45:00Z`.
fn by_calendar(mut text: &str, now: Time, calendar: &Calendar) -> Option<Time> {
    let day = take_day(&mut text, now.date_naive());

    let time = match (take_time_of_day(&mut text), day) {
        (Some(time), _) => time,
        (None, NamedDay::Unnamed) => return None,
        (None, NamedDay::Weekday(_) | NamedDay::Date(_) | NamedDay::Ahead(_)) => NaiveTime::MIN,
    };

    if let Some(offset) = offset_in(text) {
        let local = local_time(day, time, now.with_timezone(&offset).naive_local())?;

        return Some(local.checked_sub_offset(offset)?.and_utc());
    }

    let calendar = Calendar {
        zone: zone_in(text).unwrap_or(calendar.zone),
        ..*calendar
    };

    Some(calendar.moment(local_time(day, time, calendar.local(now))?))
}

/// What the clock will show at that time of that day, given what it shows `now`.
fn local_time(day: NamedDay, time: NaiveTime, now: NaiveDateTime) -> Option<NaiveDateTime> {
    let earliest = now - LATE_TO_LIFT;

    let each_day = earliest.date().iter_days().map(|date| date.and_time(time));
    let mut to_come = each_day.filter(|local| *local > earliest);

    match day {
        NamedDay::Unnamed => to_come.next(),
        NamedDay::Weekday(weekday) => to_come.find(|local| local.weekday() == weekday),
        NamedDay::Date(date) => Some(date.and_time(time)),
        NamedDay::Ahead(days) => Some((now.date() + Days::new(days)).and_time(time)),
    }
}

fn take_day(text: &mut &str, today: NaiveDate) -> NamedDay {
    if let Some(found) = RELATIVE_DAY.find(text) {
        *text = found.rest();

        return NamedDay::Ahead(found.group("tomorrow").map_or(0, |_| 1));
    }

    let weekday = take_weekday(text);

    match (take_date(text, today), weekday) {
        (Some(date), _) => NamedDay::Date(date),
        (None, Some(weekday)) => NamedDay::Weekday(weekday),
        (None, None) => NamedDay::Unnamed,
    }
}

fn take_weekday(text: &mut &str) -> Option<Weekday> {
    let found = WEEKDAY.find(text)?;
    let weekday = found.group("name")?.parse().ok()?;

    *text = found.rest();
    Some(weekday)
}

/// A date with no year is the one nearest to `today`.
fn take_date(text: &mut &str, today: NaiveDate) -> Option<NaiveDate> {
    let found = DATES.iter().find_map(|pattern| pattern.find(text))?;

    let day = found.group("day")?.parse().ok()?;
    let month = found.group("month")?;
    let month = match month.parse::<Month>() {
        Ok(named) => named.number_from_month(),
        Err(_) => month.parse().ok()?,
    };
    let years = match found.group("year").and_then(|year| year.parse().ok()) {
        Some(year) => year..=year,
        None => today.year() - 1..=today.year() + 1,
    };

    let dates = years.filter_map(|year| NaiveDate::from_ymd_opt(year, month, day));
    let date = dates.min_by_key(|date| (*date - today).abs())?;

    *text = found.rest();
    Some(date)
}

/// Reads `13:00`, `3pm` or `3:05 p.m.`. A bare `3` is no time.
fn take_time_of_day(text: &mut &str) -> Option<NaiveTime> {
    let found = CLOCK.find(text)?;
    let number = |name| found.group(name)?.parse::<u32>().ok();

    let hour = match found.group("half") {
        Some("p" | "P") => number("hour")? % 12 + 12,
        Some(_) => number("hour")? % 12,
        None => number("minute").and(number("hour"))?,
    };
    let minute = number("minute").unwrap_or(0);
    let second = number("second").unwrap_or(0);

    *text = found.rest();
    NaiveTime::from_hms_opt(hour, minute, second)
}

fn offset_in(text: &str) -> Option<FixedOffset> {
    OFFSET.find(text)?.group("offset")?.parse().ok()
}

fn zone_in(text: &str) -> Option<Zone> {
    let name = ZONE.find(text)?.group("name")?;
    let short = SHORT_ZONES.iter().find(|(short, _)| short.contains(&name));

    short.map_or(name, |(_, full)| full).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Amount;

    /// A Saturday. The operator, in Berlin, has 13:00.
    const NOW: &str = "2026-12-26T12:00:00Z";

    /// Returns when the limit lifts, in UTC.
    fn lifts(outcome: &Outcome) -> Option<String> {
        let calendar = Calendar {
            zone: "Europe/Berlin".parse().unwrap(),
            ..Calendar::default()
        };
        let at = lifts_at(Some(outcome), "", NOW.parse().unwrap(), &calendar)?;

        Some(at.format("%m-%d %H:%M:%S").to_string())
    }

    fn saying(message: &str) -> Outcome {
        Outcome {
            summary: Some(message.into()),
            ..Outcome::default()
        }
    }

    #[test]
    fn the_usual_ways_to_state_a_reset_are_read() {
        let cases = [
            ("Try again at Dec 28th, 2026 4:45 PM.", "12-28 15:45:00"),
            ("or try again at 3:05\u{202f}PM.", "12-26 14:05:00"),
            ("usage limit, resets 14:00", "12-26 13:00:00"),
            ("resets 9am", "12-27 08:00:00"),
            ("resets 12am (Asia/Tokyo)", "12-26 15:00:00"),
            ("will reset at 5 p.m. PT", "12-27 01:00:00"),
            ("resets Dec 28 at 5pm (America/New_York)", "12-28 22:00:00"),
            ("resets Jan 2, 10:59am (UTC)", "01-02 10:59:00"),
            ("resets on 2 January 2027, 08:00", "01-02 07:00:00"),
            ("resets Monday at 9am", "12-28 08:00:00"),
            ("resets Sat 9am", "01-02 08:00:00"),
            ("try again tomorrow at 14:30", "12-27 13:30:00"),
            ("limited until 2026-12-27T01:02:03.5Z", "12-27 01:02:03"),
            ("will reset at 2026-12-27 09:00:00+08:00", "12-27 01:00:00"),
            (
                "regain access on 2027-01-01 at 00:00 UTC.",
                "01-01 00:00:00",
            ),
            ("usage limit reached|1798476300", "12-28 16:45:00"),
            (r#"{"resets_at":1798476300}"#, "12-28 16:45:00"),
            (r#"{"resets_in_seconds": 90}"#, "12-26 12:01:30"),
            ("try again in 2 hours 5 minutes.", "12-26 14:05:00"),
            ("again in 1 day, 2 hours and 5 minutes", "12-27 14:05:00"),
            ("Try again in ~45 min.", "12-26 12:45:00"),
            ("Please retry in 34.512345678s.", "12-26 12:00:34"),
            ("Please try again in 6m0s. Visit", "12-26 12:06:00"),
            ("Your quota will reset after 2h3m.", "12-26 14:03:00"),
            ("Please wait 20 seconds before retrying", "12-26 12:00:20"),
            (r#"{\"retryDelay\": \"41s\"}"#, "12-26 12:00:41"),
            ("Retry-After: 120", "12-26 12:02:00"),
            (
                "Retry-After: Sun, 27 Dec 2026 07:28:00 GMT",
                "12-27 07:28:00",
            ),
            ("retry limit exceeded; try again in 5m", "12-26 12:05:00"),
        ];

        for (message, expected) in cases {
            let found = lifts(&saying(message));

            assert_eq!(found.as_deref(), Some(expected), "{message}");
        }
    }

    #[test]
    fn a_time_that_is_a_little_past_is_not_the_next_days() {
        for message in ["resets 12:40", "resets 12:40pm", "resets Sat 12:40"] {
            let found = lifts(&saying(message));

            assert_eq!(found.as_deref(), Some("12-26 11:40:00"), "{message}");
        }
    }

    #[test]
    fn a_time_that_is_long_past_absurd_or_none_at_all_is_not_waited_for() {
        let messages = [
            "resets Dec 25 at 5pm",
            "try again at Dec 28th, 2099 4:45 PM",
            "try again in 99999999999999999999 days",
            "try again in 3 months",
            "resets 25:61",
            "resets Feb 30 at 5pm",
            "retry 3 of 10",
            "try again later",
        ];

        for message in messages {
            assert_eq!(lifts(&saying(message)), None, "{message}");
        }
    }

    #[test]
    fn a_field_is_preferred_to_the_words_unless_it_is_absurd() {
        let after = |seconds| Outcome {
            retry_after: Some(Amount::whole(seconds)),
            ..saying("resets 14:00")
        };

        assert_eq!(lifts(&after(60)).unwrap(), "12-26 12:01:00");
        assert_eq!(lifts(&after(1_798_476_300)).unwrap(), "12-26 13:00:00");
    }
}
