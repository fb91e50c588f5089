//! Times that an agent wrote with no zone, which are read in the operator's.

use chrono::{Datelike, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, TimeZone};
use serde_json::Value;

use super::aliases::{Object, Span, Time};
use super::calendar::Calendar;
use super::event::{Body, Event, WRITTEN_TS};
use super::lenient;
use super::problem::Problem;

/// How far an event may be out of order, or its time from its arrival, by accident.
const SLACK: Span = Span::minutes(2);

/// A count that falls before this year is from a clock that began at boot, and not at the epoch.
const FIRST_LIVE_YEAR: i32 = 2000;

/// One agent's clock. It remembers enough to tell the two passes of an hour that is repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WallClock {
    /// Its last reading, if that was in a repeated hour.
    last_in_repeated_hour: Option<Time>,
}

impl WallClock {
    /// Takes the times with no zone out of an event's `extra`, and gives them to the event.
    ///
    /// A time that cannot be read is left out, and the problem returned. The event is still good.
    pub fn place_times(
        &mut self,
        event: &mut Event,
        calendar: &Calendar,
        now: Time,
    ) -> Result<(), Problem> {
        if event.extra.is_empty() {
            return Ok(());
        }

        let dated = self.place_ts(event, calendar, now);
        let deadline = place_deadline(event, calendar, now);

        dated.and(deadline)
    }

    /// Returns the problem that placing an event's times will meet, in whatever zone.
    pub fn unreadable_time(event: &Event) -> Option<Problem> {
        let is_written = |key: &&str| event.extra.contains_key(*key);
        if ![WRITTEN_TS, "resets_at"].iter().any(is_written) {
            return None;
        }

        Self::default()
            .place_times(&mut event.clone(), &Calendar::default(), Time::UNIX_EPOCH)
            .err()
    }

    /// Whether an event's `ts`, which is yet to be placed, gives no time of day.
    pub fn has_only_date(event: &Event) -> bool {
        let written = event.extra.get(WRITTEN_TS).and_then(Value::as_str);

        written.is_some_and(|text| text.trim().parse::<NaiveDate>().is_ok())
    }

    /// Leaves out a live event's `ts` that can only be an uptime, and returns that problem.
    pub fn drop_uptime(event: &mut Event) -> Result<(), Problem> {
        match event.ts.take_if(|ts| ts.year() < FIRST_LIVE_YEAR) {
            Some(ts) => Err(Problem::new(format!(
                "an event was taken without its `ts`: it falls in {}, so it is not epoch time",
                ts.year()
            ))),
            None => Ok(()),
        }
    }

    fn place_ts(
        &mut self,
        event: &mut Event,
        calendar: &Calendar,
        now: Time,
    ) -> Result<(), Problem> {
        let Some(written) = event.extra.shift_remove(WRITTEN_TS) else {
            return Ok(());
        };

        let Some(local) = local_time(&written) else {
            return Err(left_out("ts", &written));
        };

        // A spooled event has been given its time of arrival.
        let arrival = event.ts.unwrap_or(now);
        event.ts = Some(self.read(local, calendar, arrival).min(arrival));

        Ok(())
    }

    /// Returns the moment at which this clock showed `local`, in an event that came at `arrival`.
    fn read(&mut self, local: NaiveDateTime, calendar: &Calendar, arrival: Time) -> Time {
        let last = self.last_in_repeated_hour.take();

        let MappedLocalTime::Ambiguous(first, second) = calendar.zone.from_local_datetime(&local)
        else {
            return calendar.moment(local);
        };
        let first = first.to_utc();
        let second = second.to_utc();

        let has_just_passed = (arrival - second).abs() <= SLACK;
        let has_gone_back = last.is_some_and(|last| last > first + SLACK);
        let is_second_pass = has_just_passed || (has_gone_back && second <= arrival);

        let at = if is_second_pass { second } else { first };
        self.last_in_repeated_hour = Some(at);

        at
    }
}

/// Places the time at which a budget resets or a pause expires.
fn place_deadline(event: &mut Event, calendar: &Calendar, now: Time) -> Result<(), Problem> {
    let from = event.ts.unwrap_or(now);
    let take = |extra: &mut Object, key: &str| {
        let local = local_time(extra.get(key)?)?;
        extra.shift_remove(key);

        Some(next_moment(local, calendar, from))
    };

    if let Body::Budget(budget) = &mut event.body {
        budget.resets_at = take(&mut event.extra, "resets_at").or(budget.resets_at);

        if let Some(written) = event.extra.shift_remove("resets_at")
            && !written.is_null()
        {
            return Err(left_out("resets_at", &written));
        }
    } else if let Body::Result(outcome) = &mut event.body {
        outcome.resets_at = take(&mut event.extra, "resets_at").or(outcome.resets_at);
    } else if let Body::Pause(question) = &mut event.body {
        question.expires_at = take(&mut event.extra, "expires_at").or(question.expires_at);
    }

    Ok(())
}

/// Returns the moment at which the clock shows `local`: of two, the first that is not before `from`.
fn next_moment(local: NaiveDateTime, calendar: &Calendar, from: Time) -> Time {
    match calendar.zone.from_local_datetime(&local) {
        MappedLocalTime::Ambiguous(first, second) if first < from => second.to_utc(),
        _ => calendar.moment(local),
    }
}

/// Reads a date and time with no zone, or a date, which stands for its midnight.
fn local_time(value: &Value) -> Option<NaiveDateTime> {
    let text = value.as_str()?.trim();

    let local = match text.parse::<NaiveDate>() {
        Ok(date) => date.and_time(NaiveTime::MIN),
        Err(_) => lenient::unzoned(text)?,
    };

    if lenient::is_believable(local) {
        Some(local)
    } else {
        None
    }
}

fn left_out(key: &str, written: &Value) -> Problem {
    lenient::not_a_time(written).within(format_args!("an event was taken without its `{key}`"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const LONG_AFTER: &str = "2026-12-01T00:00:00Z";

    fn new_york() -> Calendar {
        Calendar {
            zone: "America/New_York".parse().unwrap(),
            ..Calendar::default()
        }
    }

    fn time(text: &str) -> Time {
        text.parse().unwrap()
    }

    fn place(clock: &mut WallClock, written: &str, now: &str) -> Result<Time, Problem> {
        let mut event = Event::from(Body::Heartbeat);
        event.extra.insert(WRITTEN_TS.into(), json!(written));

        clock.place_times(&mut event, &new_york(), time(now))?;

        assert_eq!(event.extra, Object::new());
        Ok(event.ts.unwrap())
    }

    #[test]
    fn every_spelling_is_read_in_the_zone() {
        let spellings = [
            "2026-01-15T10:00:00",
            "2026-01-15T10:00:00.000000",
            "2026-01-15 10:00:00",
            "2026-01-15 10:00:00,000",
            "2026-01-15T10:00",
            "2026-01-15T10",
            "2026/01/15 10:00:00",
            "20260115T100000",
            "Thu Jan 15 10:00:00 2026",
        ];

        for spelling in spellings {
            let at = place(&mut WallClock::default(), spelling, LONG_AFTER);

            assert_eq!(at, Ok(time("2026-01-15T15:00:00Z")), "{spelling}");
        }
    }

    #[test]
    fn a_log_that_runs_through_the_repeated_hour_stays_in_order() {
        let mut clock = WallClock::default();
        let mut read = |shown: &str| {
            let at = place(&mut clock, &format!("2026-11-01T{shown}"), LONG_AFTER);

            at.unwrap().format("%H:%M").to_string()
        };

        let shown = [
            "00:50", "01:20", "01:19", "01:50", "01:10", "01:55", "02:05",
        ];
        let in_utc = [
            "04:50", "05:20", "05:19", "05:50", "06:10", "06:55", "07:05",
        ];

        assert_eq!(shown.map(&mut read), in_utc);
    }

    #[test]
    fn a_live_event_in_the_repeated_hour_is_of_the_pass_in_which_it_arrives() {
        for now in ["2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z"] {
            let at = place(&mut WallClock::default(), "2026-11-01T01:30:00", now);

            assert_eq!(at, Ok(time(now)));
        }
    }

    #[test]
    fn a_time_that_the_clocks_skip_comes_at_the_end_of_the_gap() {
        let at = place(&mut WallClock::default(), "2026-03-08T02:30:00", LONG_AFTER);

        assert_eq!(at, Ok(time("2026-03-08T07:00:00Z")));
    }

    #[test]
    fn a_time_that_cannot_be_read_or_believed_is_named() {
        for written in ["yesterday", "0001-01-01T00:00:00"] {
            let problem = place(&mut WallClock::default(), written, LONG_AFTER).unwrap_err();

            assert_eq!(
                problem.to_string(),
                format!(
                    "an event was taken without its `ts`: \"{written}\" is not RFC 3339, \
                     or epoch seconds or milliseconds"
                )
            );
        }
    }
}
