//! How long a subscription waits between connections, and when it stops trusting them.

use std::time::Duration;

const FIRST_DELAY: Duration = Duration::from_millis(200);
const LONGEST_DELAY: Duration = Duration::from_secs(15);

/// A server that asks for a longer wait is still tried this often, since its agent goes unheard.
const LONGEST_ASKED_DELAY: Duration = Duration::from_secs(15 * 60);

/// A connection that lasted this long was sound, and the delays start again.
const SOUND_AFTER: Duration = Duration::from_secs(5);

/// A connection that breaks sooner than this broke at once.
pub const PROBATION: Duration = Duration::from_secs(1);

/// After this many connections in a row have broken at once, the next counts only when it has lasted.
const MOST_BROKEN: u32 = 3;

pub struct Backoff {
    delay: Duration,
    /// What the server asked for when it last refused. It holds for one attempt.
    asked_delay: Duration,
    /// An event stream's `retry`. It holds for every attempt, until the server gives another.
    reconnection_time: Option<Duration>,
    broken_in_a_row: u32,
}

impl Backoff {
    pub fn new() -> Self {
        Self {
            delay: FIRST_DELAY,
            asked_delay: Duration::ZERO,
            reconnection_time: None,
            broken_in_a_row: 0,
        }
    }

    /// Returns whether connections keep breaking as soon as they are made.
    pub fn is_suspicious(&self) -> bool {
        self.broken_in_a_row >= MOST_BROKEN
    }

    /// Records a connection that the other end closed.
    pub fn record_close(&mut self, lasted: Duration) {
        self.broken_in_a_row = 0;

        // A server that sets the pace may mean its connections to be short.
        if lasted > SOUND_AFTER || self.reconnection_time.is_some() {
            self.reset_delay();
        }
    }

    /// Records a connection that ended with an error.
    pub fn record_break(&mut self, lasted: Duration) {
        if lasted < PROBATION {
            self.broken_in_a_row += 1;
        } else {
            self.record_close(lasted);
        }
    }

    /// Records a connection that was not made, with the server's `Retry-After`.
    pub fn record_refusal(&mut self, retry_after: Option<Duration>) {
        self.asked_delay = retry_after.unwrap_or_default().min(LONGEST_ASKED_DELAY);
    }

    pub fn set_reconnection_time(&mut self, time: Duration) {
        self.reconnection_time = Some(time.min(LONGEST_ASKED_DELAY));
    }

    /// Returns the wait before the next attempt, and doubles the one after it.
    pub fn next_delay(&mut self) -> Duration {
        let delay = self.delay;
        self.delay = (delay * 2).min(LONGEST_DELAY);

        delay
            .max(std::mem::take(&mut self.asked_delay))
            .max(self.reconnection_time.unwrap_or_default())
    }

    pub fn reset_delay(&mut self) {
        self.delay = FIRST_DELAY;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_a_limit_and_start_again_after_a_sound_connection() {
        let mut backoff = Backoff::new();

        let delays = [(); 9].map(|()| backoff.next_delay().as_millis());
        assert_eq!(
            delays,
            [200, 400, 800, 1_600, 3_200, 6_400, 12_800, 15_000, 15_000]
        );

        backoff.record_break(SOUND_AFTER * 2);
        assert_eq!(backoff.next_delay(), FIRST_DELAY);
    }

    #[test]
    fn a_wait_that_the_server_asks_for_is_kept_once_and_within_a_limit() {
        let mut backoff = Backoff::new();

        backoff.record_refusal(Some(Duration::from_secs(60)));
        assert_eq!(backoff.next_delay(), Duration::from_secs(60));
        assert_eq!(backoff.next_delay(), FIRST_DELAY * 2);

        backoff.record_refusal(Some(Duration::MAX));
        assert_eq!(backoff.next_delay(), LONGEST_ASKED_DELAY);
    }

    #[test]
    fn a_reconnection_time_sets_the_pace_until_attempts_fail() {
        let mut backoff = Backoff::new();
        backoff.set_reconnection_time(Duration::from_millis(500));

        for _ in 0..10 {
            backoff.record_close(Duration::ZERO);
            assert_eq!(backoff.next_delay().as_millis(), 500);
        }

        let delays = [(); 3].map(|()| backoff.next_delay().as_millis());
        assert_eq!(delays, [500, 800, 1_600]);
    }

    #[test]
    fn a_reconnection_time_is_kept_within_limits() {
        for (asked, kept) in [
            (Duration::ZERO, FIRST_DELAY),
            (Duration::MAX, LONGEST_ASKED_DELAY),
        ] {
            let mut backoff = Backoff::new();
            backoff.set_reconnection_time(asked);

            assert_eq!(backoff.next_delay(), kept);
        }
    }

    #[test]
    fn three_breaks_at_once_are_suspicious_until_a_connection_lasts() {
        let mut backoff = Backoff::new();

        backoff.record_break(Duration::ZERO);
        backoff.record_break(Duration::ZERO);
        assert!(!backoff.is_suspicious());

        backoff.record_break(Duration::ZERO);
        assert!(backoff.is_suspicious());

        backoff.record_break(PROBATION);
        assert!(!backoff.is_suspicious());
    }
}
