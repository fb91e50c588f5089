//! How far another machine's clock is from ours.

use crate::model::{Span, Time, words};

/// A clock that is nearer to ours than this counts as right.
const SMALLEST_OFFSET: Span = Span::seconds(3);
/// News that seems further than this from now casts doubt on the offset. It is above
/// `SMALLEST_OFFSET`, so that a clock which counts as right is not measured again and again.
const LARGEST_DELAY: Span = Span::seconds(5);

/// What a host's clock showed at some moment between a call and its reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockReading {
    pub shown: Time,
    /// By our clock.
    pub answered_at: Time,
    pub round_trip: Span,
}

/// How far another clock is ahead of ours, in whole seconds. It is zero for one that counts as right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClockOffset(Span);

impl ClockOffset {
    pub fn of(ahead: Span) -> Self {
        if ahead.abs() < SMALLEST_OFFSET {
            return Self::default();
        }

        Self(Span::seconds(ahead.as_seconds_f64().round() as i64))
    }

    pub fn ahead(self) -> Span {
        self.0
    }

    pub fn is_off(self) -> bool {
        !self.0.is_zero()
    }

    /// Returns the offset after a reading. One that the round trip can explain changes nothing.
    pub fn after(self, reading: ClockReading) -> Self {
        let error = reading.round_trip / 2;
        let measured = reading.shown - (reading.answered_at - error);

        if measured.abs() < SMALLEST_OFFSET + error {
            return Self::default();
        }

        if (measured - self.0).abs() <= Span::seconds(1) + error {
            return self;
        }

        Self::of(measured)
    }

    /// Whether news that the other clock dated `shown` can have been sent just before our `now`.
    ///
    /// If not, it may only have been held up on its way. A reading tells which.
    pub fn explains(self, shown: Time, now: Time) -> bool {
        (shown - now - self.0).abs() < LARGEST_DELAY
    }

    /// Returns it as in `2h ahead of`.
    pub fn describe(self) -> String {
        let size = self.0.abs();

        // Ages are rounded down, and an hour that was measured a second short is still an hour.
        let size = words::age(size + SMALLEST_OFFSET.min(size / 100));

        if self.0 > Span::zero() {
            format!("{size} ahead of")
        } else {
            format!("{size} behind")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::samples::at;

    /// Returns the offset after a reading that was answered at second 0.
    fn offset_after(before: i64, shown: i64, round_trip: i64) -> i64 {
        let reading = ClockReading {
            shown: at(shown),
            answered_at: at(0),
            round_trip: Span::seconds(round_trip),
        };
        let before = ClockOffset::of(Span::seconds(before));

        before.after(reading).ahead().num_seconds()
    }

    #[test]
    fn a_reading_is_set_against_the_middle_of_its_round_trip() {
        assert_eq!(offset_after(0, 59, 2), 60);
        assert_eq!(offset_after(0, -61, 2), -60);
    }

    #[test]
    fn a_slow_reply_or_a_small_difference_is_no_offset() {
        assert_eq!(offset_after(0, -20, 20), 0);
        assert_eq!(offset_after(0, 2, 0), 0);
        assert_eq!(offset_after(60, 2, 0), 0);
    }

    #[test]
    fn an_offset_does_not_waver_with_each_reading() {
        assert_eq!(offset_after(60, 61, 0), 60);
        assert_eq!(offset_after(60, 62, 0), 62);
    }
}
