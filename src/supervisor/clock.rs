//! The supervisor's time, and noticing when it slept or the clock was set.

use std::time::{Duration, Instant};

use crate::model::{Span, Time};
use crate::os;

/// A stretch that is unaccounted for is an absence above this. It leaves a busy machine room to wake late.
const ABSENCE_THRESHOLD: Duration = Duration::from_millis(2_500);

/// The two clocks may drift this far apart between readings before it counts as a jump.
const JUMP_THRESHOLD: Span = Span::seconds(2);

/// The last reading of the clocks.
pub struct Clock {
    wall: Time,
    /// Nobody can set this one, and it runs on while the machine sleeps.
    since_boot: Duration,
    /// This one stands still while the machine sleeps.
    awake: Instant,
    times_continued: u64,
    /// How long the reader has meant to wait before its next reading.
    planned_rest: Duration,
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
            awake: Instant::now(),
            times_continued: os::times_continued(),
            planned_rest: Duration::ZERO,
        }
    }

    /// Returns the wall clock's time at the last reading.
    pub fn now(&self) -> Time {
        self.wall
    }

    /// Takes note of a wait that may last this long, so that it is not taken for an absence.
    pub fn plan_rest(&mut self, rest: Duration) {
        self.planned_rest = rest;
    }

    /// Moves on to a later reading, and returns what happened in between.
    pub fn advance_to(&mut self, later: Self) -> Lapse {
        let earlier = std::mem::replace(self, later);

        let expected = earlier.wall + whole_milliseconds(self.elapsed_since(&earlier));
        let drift = self.wall - expected;

        let mut jump = None;
        let mut until = self.wall;

        if drift.abs() > JUMP_THRESHOLD {
            jump = Some(drift);
            until = expected;
        }

        let gap = match self.interruption_since(&earlier) {
            Interruption::None => None,
            Interruption::Stopped => Some(Gap {
                since: earlier.wall,
                until,
            }),
            Interruption::Slept(length) => Some(Gap {
                since: earlier.wall.max(until - whole_milliseconds(length)),
                until,
            }),
        };

        Lapse { gap, jump }
    }

    fn elapsed_since(&self, earlier: &Self) -> Duration {
        self.since_boot.saturating_sub(earlier.since_boot)
    }

    fn interruption_since(&self, earlier: &Self) -> Interruption {
        let awake = self.awake.saturating_duration_since(earlier.awake);
        let asleep = self.elapsed_since(earlier).saturating_sub(awake);

        // A rest explains no part of a stop, since nothing tells how far into it the stop began.
        let unexplained = if self.times_continued == earlier.times_continued {
            awake.saturating_sub(earlier.planned_rest)
        } else {
            awake
        };

        if unexplained > ABSENCE_THRESHOLD {
            Interruption::Stopped
        } else if asleep > ABSENCE_THRESHOLD {
            Interruption::Slept(asleep)
        } else {
            Interruption::None
        }
    }
}

/// Why the supervisor did not run for part of the time between two readings.
enum Interruption {
    None,
    /// It was stopped or frozen, from some time after the first reading.
    Stopped,
    /// The machine slept for so long. Its waking brought the second reading.
    Slept(Duration),
}

/// Times are kept to the millisecond, and those that a jump moves must stay so.
fn whole_milliseconds(duration: Duration) -> Span {
    let span = Span::from_std(duration).unwrap_or_default();

    Span::milliseconds(span.num_milliseconds())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(seconds: i64) -> Time {
        Time::from_timestamp(seconds, 0).unwrap()
    }

    fn gap(since: i64, until: i64) -> Option<Gap> {
        Some(Gap {
            since: time(since),
            until: time(until),
        })
    }

    /// Returns a reading at 1,000 s, before a rest of a minute.
    fn resting() -> Clock {
        let mut clock = Clock::read();

        clock.wall = time(1_000);
        clock.plan_rest(Duration::from_secs(60));
        clock
    }

    fn later(first: &Clock, wall: i64, awake: u64, asleep: u64) -> Clock {
        Clock {
            wall: time(wall),
            since_boot: first.since_boot + Duration::from_secs(awake + asleep),
            awake: first.awake + Duration::from_secs(awake),
            times_continued: first.times_continued,
            planned_rest: Duration::ZERO,
        }
    }

    #[test]
    fn a_planned_rest_is_neither_a_gap_nor_a_jump() {
        let mut clock = resting();
        let lapse = clock.advance_to(later(&clock, 1_061, 61, 0));

        assert_eq!(lapse.gap, None);
        assert_eq!(lapse.jump, None);
    }

    #[test]
    fn a_rest_that_is_overslept_is_a_gap_from_its_start() {
        let mut clock = resting();
        let lapse = clock.advance_to(later(&clock, 1_070, 70, 0));

        assert_eq!(lapse.gap, gap(1_000, 1_070));
    }

    #[test]
    fn a_stop_that_ends_within_a_rest_is_a_gap() {
        let mut clock = resting();
        let mut continued = later(&clock, 1_030, 30, 0);
        continued.times_continued += 1;

        assert_eq!(clock.advance_to(continued).gap, gap(1_000, 1_030));
    }

    #[test]
    fn a_sleep_within_a_rest_is_a_gap_of_just_its_length() {
        let mut clock = resting();
        let lapse = clock.advance_to(later(&clock, 1_030, 20, 10));

        assert_eq!(lapse.gap, gap(1_020, 1_030));
    }

    #[test]
    fn a_clock_that_is_set_back_is_a_jump_and_no_gap() {
        let mut clock = resting();
        let lapse = clock.advance_to(later(&clock, 401, 1, 0));

        assert_eq!(lapse.gap, None);
        assert_eq!(lapse.jump, Some(Span::seconds(-600)));
    }

    #[test]
    fn a_clock_that_is_set_during_a_sleep_does_not_lengthen_the_gap() {
        let mut clock = resting();
        let lapse = clock.advance_to(later(&clock, 1_660, 0, 60));

        assert_eq!(lapse.gap, gap(1_000, 1_060));
        assert_eq!(lapse.jump, Some(Span::seconds(600)));
    }
}
