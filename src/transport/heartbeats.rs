//! How long an event stream may be silent, going by the comments that its server sends to show life.

use std::time::Duration;

use tokio::time::Instant;

/// A stream that says nothing for this long is taken for dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// A stream with heartbeats gets this many times their longest interval, but never less than
/// `SHORTEST_SILENCE`.
const MISSED_HEARTBEATS: u32 = 3;
const SHORTEST_SILENCE: Duration = Duration::from_secs(30);
/// Comments that are closer than this to each other, or to the opening, are a greeting or padding.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// Fewer heartbeats than this show no habit.
const HEARTBEATS_OF_A_HABIT: u32 = 3;

pub(super) struct Heartbeats {
    /// When the last one came, or else the stream opened.
    last_at: Instant,
    count: u32,
    longest_interval: Duration,
}

impl Heartbeats {
    pub fn new(opened_at: Instant) -> Self {
        Self {
            last_at: opened_at,
            count: 0,
            longest_interval: Duration::ZERO,
        }
    }

    /// Records a comment that came with no event.
    pub fn record_comment(&mut self, now: Instant) {
        let interval = now - self.last_at;
        if interval < SHORTEST_INTERVAL {
            return;
        }

        self.last_at = now;
        self.count = self.count.saturating_add(1);
        self.longest_interval = self.longest_interval.max(interval);
    }

    /// Returns how long the stream may be silent.
    pub fn patience(&self) -> Duration {
        if self.count < HEARTBEATS_OF_A_HABIT {
            return LONGEST_SILENCE;
        }

        (self.longest_interval * MISSED_HEARTBEATS).clamp(SHORTEST_SILENCE, LONGEST_SILENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_of_patience_after_comments_at(seconds: &[u64]) -> u64 {
        let opened_at = Instant::now();
        let mut heartbeats = Heartbeats::new(opened_at);

        for &second in seconds {
            heartbeats.record_comment(opened_at + Duration::from_secs(second));
        }

        heartbeats.patience().as_secs()
    }

    #[test]
    fn a_greeting_or_a_stray_comment_promises_nothing() {
        for seconds in [&[][..], &[0], &[0, 0, 0, 0], &[0, 5, 5, 9]] {
            assert_eq!(seconds_of_patience_after_comments_at(seconds), 600);
        }
    }

    #[test]
    fn a_stream_with_a_habit_may_miss_three_heartbeats() {
        assert_eq!(seconds_of_patience_after_comments_at(&[2, 4, 6]), 30);
        assert_eq!(seconds_of_patience_after_comments_at(&[15, 30, 90]), 180);
        assert_eq!(seconds_of_patience_after_comments_at(&[1, 2, 500]), 600);
    }
}
