//! When a rate limit lifts, by the agent's own word.

use chrono::NaiveTime;

use crate::model::{Calendar, Outcome, Span, Time, Zone, lenient};

/// The words after which agents name the time.
const LEADS: &[&str] = &["resets at ", "reset at ", "resets ", "again at "];

/// A time that passed no longer ago than this is a limit that is late to lift, and not tomorrow's.
const LATE_TO_LIFT: Span = Span::minutes(15);

/// When a limit that was met at `at` lifts: by the result's fields, or else by its summary.
/// With no summary, the agent's `last_words` stand in.
pub fn lifts_at(
    outcome: Option<&Outcome>,
    last_words: &str,
    at: Time,
    calendar: &Calendar,
) -> Option<Time> {
    let stated = outcome.and_then(|outcome| match outcome.retry_after {
        Some(seconds) => Some(at + lenient::seconds(seconds)),
        None => outcome.resets_at,
    });

    let summary = outcome.and_then(|outcome| outcome.summary.as_deref());
    let message = summary.unwrap_or(last_words);

    match stated {
        Some(until) if until >= at => Some(until),
        Some(_) | None => time_in_message(message, at, calendar),
    }
}

/// The time in "usage limit, resets 13:00", "resets 3pm (Europe/Paris)" or "try again at 3:05 PM".
fn time_in_message(message: &str, now: Time, calendar: &Calendar) -> Option<Time> {
    let mut bracketed = message.split(['(', ')']);
    let named_zone: Option<Zone> = bracketed.find_map(|part| part.parse().ok());
    let calendar = Calendar {
        zone: named_zone.unwrap_or(calendar.zone),
        ..*calendar
    };

    let message = message.to_lowercase();
    let (_, after_lead) = LEADS.iter().find_map(|lead| message.split_once(lead))?;
    let lifts = calendar.next_at(time_of_day(after_lead)?, now - LATE_TO_LIFT);

    if lifts > now { Some(lifts) } else { None }
}

/// Reads `13:00`, `3pm` or `3:05 pm` from the start of the text. A bare `3` is no time.
fn time_of_day(text: &str) -> Option<NaiveTime> {
    let suffix = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == ':');
    let digits = text.strip_suffix(suffix)?;

    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
    let hour: u32 = hour.parse().ok()?;
    let minute: u32 = minute.parse().ok()?;

    let hour = match suffix.trim_start().get(..2) {
        Some("am") => hour % 12,
        Some("pm") => hour % 12 + 12,
        _ if digits.contains(':') => hour,
        _ => return None,
    };

    NaiveTime::from_hms_opt(hour, minute, 0)
}
