//! When ticks fall due.

use croner::Cron;

use crate::model::{Calendar, Span, Time};

/// Counting missed ticks stops here.
const MOST_MISSED: usize = 1_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    Every(Span),
    Cron(Box<Cron>),
}

impl Schedule {
    pub fn next_after(&self, last: Time, calendar: &Calendar) -> Option<Time> {
        match self {
            Self::Every(period) => Some(last + *period),
            Self::Cron(cron) => cron
                .find_next_occurrence(&last.with_timezone(&calendar.zone), false)
                .ok()
                .map(|at| at.to_utc()),
        }
    }

    /// For a tick that was `due` and starts `now`: the moment to count on from, and the ticks that were missed.
    pub fn catch_up(&self, due: Time, now: Time, calendar: &Calendar) -> (Time, u64) {
        match self {
            Self::Every(period) => {
                let period = period.num_milliseconds().max(1);
                let missed = (now - due).num_milliseconds().max(0) / period;
                (
                    due + Span::milliseconds(missed * period),
                    missed.unsigned_abs(),
                )
            }
            Self::Cron(_) => {
                let later = std::iter::successors(self.next_after(due, calendar), |at| {
                    self.next_after(*at, calendar)
                });
                (
                    now,
                    later.take_while(|at| *at <= now).take(MOST_MISSED).count() as u64,
                )
            }
        }
    }
}
