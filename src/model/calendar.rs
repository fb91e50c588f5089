//! Which day a moment belongs to.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeZone, Timelike};
use serde::{Deserialize, Serialize};

use super::aliases::{Span, Time};
use super::lenient;
use super::zone::Zone;

/// The longest stretch that a zone's clocks have skipped: a whole day, on crossing the date line.
const LONGEST_GAP_MINUTES: i64 = 24 * 60;

/// A weekday's name is clear only for a day that is less than a week away.
const DAYS_IN_A_WEEK: i64 = 7;

/// The operator's time zone, and the time at which their day begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    pub zone: Zone,
    pub day_starts: NaiveTime,
}

/// The stretch of time that a report covers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Today,
    Day(NaiveDate),
    /// From the first time until the second.
    Between(Time, Time),
}

impl Calendar {
    /// Returns what the operator's clock shows at `at`.
    pub fn local(&self, at: Time) -> NaiveDateTime {
        at.with_timezone(&self.zone).naive_local()
    }

    /// Returns the first moment at which the clock shows `local`. In a daylight-saving gap, that is the gap's end.
    pub fn moment(&self, local: NaiveDateTime) -> Time {
        for minutes in 0..=LONGEST_GAP_MINUTES {
            let shown = local + Span::minutes(minutes);
            if let Some(at) = self.zone.from_local_datetime(&shown).earliest() {
                return at.to_utc();
            }
        }

        local.and_utc()
    }

    /// Reads a time or a date. A date stands for its start, and a time without a zone is this calendar's.
    pub fn read_moment(&self, text: &str) -> Option<Time> {
        if let Ok(time) = lenient::time(&text.into()) {
            return Some(time);
        }

        if let Some(local) = lenient::unzoned(text)
            && lenient::YEARS.contains(&local.year())
        {
            return Some(self.moment(local));
        }

        lenient::date(text).map(|day| self.start_of(day))
    }

    /// Returns the moment at which `day` begins.
    pub fn start_of(&self, day: NaiveDate) -> Time {
        self.moment(day.and_time(self.day_starts))
    }

    /// Returns the moment at which the operator's clock last showed a full hour, at or before `at`.
    pub fn start_of_hour(&self, at: Time) -> Time {
        let local = self.local(at);
        let seconds = local.minute() * 60 + local.second();

        at - Span::seconds(seconds.into()) - Span::nanoseconds(local.nanosecond().into())
    }

    /// Returns the day that `at` belongs to. Before `day_starts`, that is the day before its date.
    pub fn day_of(&self, at: Time) -> NaiveDate {
        let date = self.local(at).date();

        if at < self.start_of(date) {
            date - Days::new(1)
        } else {
            date
        }
    }

    /// Returns the moment at which the day after that of `at` begins.
    pub fn end_of_day(&self, at: Time) -> Time {
        self.start_of(self.day_of(at) + Days::new(1))
    }

    /// Returns the first day of the month that `at` belongs to.
    pub fn first_of_month(&self, at: Time) -> NaiveDate {
        let day = self.day_of(at);

        day - Days::new(day.day0().into())
    }

    /// Returns the moment at which the month after that of `at` begins.
    pub fn end_of_month(&self, at: Time) -> Time {
        self.start_of(self.first_of_month(at) + Months::new(1))
    }

    /// Returns the first moment later than `after` at which the clock shows `time`.
    pub fn next_at(&self, time: NaiveTime, after: Time) -> Time {
        let date = self.local(after).date();

        let on_that_date = self.moment(date.and_time(time));
        if on_that_date > after {
            return on_that_date;
        }

        let next_date = date + Days::new(1);

        self.moment(next_date.and_time(time))
    }

    /// Returns `at` as a person would say it `now`: the time alone today, and otherwise with its day.
    pub fn clock(&self, at: Time, now: Time) -> String {
        let local = self.local(at);
        let today = self.local(now).date();
        let days_away = (local.date() - today).num_days().abs();

        let format = match days_away {
            0 => "%H:%M",
            1..DAYS_IN_A_WEEK => "%a %H:%M",
            _ => "%b %-d %H:%M",
        };

        local.format(format).to_string()
    }

    /// Returns a time in full, for what may be read on any later day.
    pub fn date_and_time(&self, at: Time) -> String {
        self.local(at).format("%a %Y-%m-%d %H:%M").to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_york() -> Calendar {
        Calendar {
            zone: "America/New_York".parse().unwrap(),
            ..Calendar::default()
        }
    }

    fn time(text: &str) -> Time {
        text.parse().unwrap()
    }

    #[test]
    fn days_are_23_and_25_hours_long_across_daylight_saving() {
        let calendar = new_york();
        let hours_in = |day: &str| {
            let start = calendar.start_of(day.parse().unwrap());

            (calendar.end_of_day(start) - start).num_hours()
        };

        assert_eq!(hours_in("2026-03-08"), 23);
        assert_eq!(hours_in("2026-11-01"), 25);
        assert_eq!(hours_in("2026-06-01"), 24);
    }

    #[test]
    fn a_time_that_the_clocks_skip_comes_at_the_end_of_the_gap() {
        let skipped = "2026-03-08T02:30:00".parse().unwrap();

        assert_eq!(new_york().moment(skipped), time("2026-03-08T07:00:00Z"));
    }

    #[test]
    fn a_noon_start_keeps_a_night_in_one_day() {
        let calendar = Calendar {
            day_starts: "12:00:00".parse().unwrap(),
            ..Calendar::default()
        };
        let day_of = |at: &str| calendar.day_of(time(at)).to_string();

        assert_eq!(day_of("2026-05-01T23:00:00Z"), "2026-05-01");
        assert_eq!(day_of("2026-05-02T06:00:00Z"), "2026-05-01");
        assert_eq!(day_of("2026-05-02T12:00:00Z"), "2026-05-02");
    }

    #[test]
    fn a_time_names_as_much_of_its_day_as_is_needed() {
        let clock = |at: &str| Calendar::default().clock(time(at), time("2026-05-08T12:00:00Z"));

        assert_eq!(clock("2026-05-08T09:30:00Z"), "09:30");
        assert_eq!(clock("2026-05-02T09:30:00Z"), "Sat 09:30");
        assert_eq!(clock("2026-05-01T09:30:00Z"), "May 1 09:30");
    }
}
