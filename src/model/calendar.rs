//! Which day a moment belongs to.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeZone};
use serde::{Deserialize, Serialize};

use super::{Span, Time, Zone};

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
    Between(Time, Time),
}

impl Calendar {
    pub fn local(&self, at: Time) -> NaiveDateTime {
        at.with_timezone(&self.zone).naive_local()
    }

    /// The first moment at which the clock shows `local`; in a daylight-saving gap, the gap's end.
    pub fn moment(&self, local: NaiveDateTime) -> Time {
        (0..=24 * 60)
            .find_map(|minutes| {
                self.zone
                    .from_local_datetime(&(local + Span::minutes(minutes)))
                    .earliest()
            })
            .map_or(local.and_utc(), |at| at.to_utc())
    }

    pub fn start_of(&self, day: NaiveDate) -> Time {
        self.moment(day.and_time(self.day_starts))
    }

    pub fn day_of(&self, at: Time) -> NaiveDate {
        let date = self.local(at).date();
        if at < self.start_of(date) {
            date - Days::new(1)
        } else {
            date
        }
    }

    pub fn end_of_day(&self, at: Time) -> Time {
        self.start_of(self.day_of(at) + Days::new(1))
    }

    pub fn first_of_month(&self, at: Time) -> NaiveDate {
        let day = self.day_of(at);
        day - Days::new(day.day0().into())
    }

    pub fn end_of_month(&self, at: Time) -> Time {
        self.start_of(self.first_of_month(at) + Months::new(1))
    }

    /// The first moment later than `after` at which the clock shows `time`.
    pub fn next_at(&self, time: NaiveTime, after: Time) -> Time {
        let date = self.local(after).date();
        let today = self.moment(date.and_time(time));
        if today > after {
            today
        } else {
            self.moment((date + Days::new(1)).and_time(time))
        }
    }

    /// `at` as a person would say it `now`: the time alone today, else with its day.
    pub fn clock(&self, at: Time, now: Time) -> String {
        let local = self.local(at);
        let format = match (local.date() - self.local(now).date()).num_days().abs() {
            0 => "%H:%M",
            1..=6 => "%a %H:%M",
            _ => "%b %-d %H:%M",
        };
        local.format(format).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_23_and_25_hours_long_across_daylight_saving() {
        let calendar = Calendar {
            zone: "America/New_York".parse().unwrap(),
            ..Calendar::default()
        };
        for (day, hours) in [("2026-03-08", 23), ("2026-11-01", 25), ("2026-06-01", 24)] {
            let start = calendar.start_of(day.parse().unwrap());
            assert_eq!((calendar.end_of_day(start) - start).num_hours(), hours);
        }
    }

    #[test]
    fn a_noon_start_keeps_a_night_in_one_day() {
        let calendar = Calendar {
            day_starts: "12:00:00".parse().unwrap(),
            ..Calendar::default()
        };
        let day = |at: &str| calendar.day_of(at.parse().unwrap()).to_string();
        assert_eq!(day("2026-05-01T23:00:00Z"), "2026-05-01");
        assert_eq!(day("2026-05-02T06:00:00Z"), "2026-05-01");
        assert_eq!(day("2026-05-02T12:00:00Z"), "2026-05-02");
    }
}
