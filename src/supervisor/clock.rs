//! The supervisor's time, and noticing when it slept or the clock was set.

use std::time::Duration;

use crate::model::{Span, Time};
use crate::os;

/// The main loop wakes at least this often, so a longer gap means that it was stopped or asleep.
pub const LONGEST_REST: Duration = Duration::from_secs(1);

/// A gap above this is an absence. It leaves a busy machine room to wake late.
const ABSENCE_THRESHOLD: Duration = Duration::from_millis(2_500);

/// The two clocks may drift this far apart between readings before it counts as a jump.
const JUMP_THRESHOLD: Span = Span::seconds(2);

/// The last reading of the wall clock, and of the one that nobody can set.
pub struct Clock {
    wall: Time,
    since_boot: Duration,
}

/// What was unusual between two readings.
#[derive(Debug, PartialEq)]
pub struct Lapse {
    pub gap: Option<Gap>,
    /// How far the wall clock was set.
    pub jump: Option<Span>,
}

/// A stretch in which the supervisor did not run, by the wall clock as it was before any jump.
#[derive(Debug, PartialEq)]
pub struct Gap {
    pub since: Time,
    pub until: Time,
}

impl Clock {
    pub fn read() -> Self {
        Self {
            wall: os::now(),
            since_boot: os::since_boot(),
        }
    }

    /// Returns the wall clock's time at the last reading.
    pub fn now(&self) -> Time {
        self.wall
    }

    /// Moves on to a later reading, and returns what happened in between.
    pub fn advance_to(&mut self, later: Self) -> Lapse {
        let earlier = std::mem::replace(self, later);
        let elapsed = self.since_boot.saturating_sub(earlier.since_boot);

        // Times are kept to the millisecond, and those that a jump moves must stay so.
        let elapsed_millis = Span::from_std(elapsed)
            .unwrap_or_default()
            .num_milliseconds();
        let expected = earlier.wall + Span::milliseconds(elapsed_millis);
        let drift = self.wall - expected;

        let mut lapse = Lapse {
            gap: None,
            jump: None,
        };
        let mut until = self.wall;

        if drift.abs() > JUMP_THRESHOLD {
            lapse.jump = Some(drift);
            until = expected;
        }

        if elapsed > ABSENCE_THRESHOLD {
            lapse.gap = Some(Gap {
                since: earlier.wall,
                until,
            });
        }

        lapse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(seconds: i64) -> Time {
        Time::from_timestamp(seconds, 0).unwrap()
    }

    fn reading(wall: i64, since_boot: u64) -> Clock {
        Clock {
            wall: time(wall),
            since_boot: Duration::from_secs(since_boot),
        }
    }

    #[test]
    fn an_ordinary_rest_is_neither_a_gap_nor_a_jump() {
        let lapse = reading(1_000, 0).advance_to(reading(1_001, 1));

        assert_eq!(lapse.gap, None);
        assert_eq!(lapse.jump, None);
    }

    #[test]
    fn a_clock_that_is_set_back_is_a_jump_and_no_gap() {
        let lapse = reading(1_000, 0).advance_to(reading(401, 1));

        assert_eq!(lapse.gap, None);
        assert_eq!(lapse.jump, Some(Span::seconds(-600)));
    }

    #[test]
    fn a_clock_that_is_set_during_a_sleep_does_not_lengthen_the_gap() {
        let lapse = reading(1_000, 0).advance_to(reading(1_660, 60));
        let sleep = Gap {
            since: time(1_000),
            until: time(1_060),
        };

        assert_eq!(lapse.gap, Some(sleep));
        assert_eq!(lapse.jump, Some(Span::seconds(600)));
    }
}
