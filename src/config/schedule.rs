//! When ticks fall due.

use croner::Cron;

use crate::model::{Calendar, Span, Time};

/// Counting a cron schedule's missed ticks stops here, since each takes a search.
const MOST_MISSED: usize = 1_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Span),
    Cron(Box<Cron>),
}

impl Schedule {
    /// Returns when the tick after `last` is due, or `None` if no date ever matches.
    pub fn next_after(&self, last: Time, calendar: &Calendar) -> Option<Time> {
        match self {
            Self::Every(period) => Some(last + *period),
            Self::Cron(cron) => {
                let local = last.with_timezone(&calendar.zone);
                let may_be_same_moment = false;
                let next = cron.find_next_occurrence(&local, may_be_same_moment).ok()?;

                Some(next.to_utc())
            }
        }
    }

    /// For a tick that was `due` and starts `now`, returns the moment to count on from, and how many ticks were missed.
    pub fn catch_up(&self, due: Time, now: Time, calendar: &Calendar) -> (Time, u64) {
        match self {
            Self::Every(period) => {
                let period_millis = period.num_milliseconds().max(1);
                let late_millis = (now - due).num_milliseconds().max(0);
                let missed = late_millis / period_millis;

                // Counting on from a whole number of periods keeps the ticks from drifting.
                let latest_due = due + Span::milliseconds(missed * period_millis);
                (latest_due, missed.unsigned_abs())
            }
            Self::Cron(_) => {
                let next = |last: &Time| self.next_after(*last, calendar);
                let later_ticks = std::iter::successors(next(&due), next);
                let missed = later_ticks.take_while(|at| *at <= now).take(MOST_MISSED);

                (now, missed.count() as u64)
            }
        }
    }
}
