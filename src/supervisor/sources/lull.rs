//! The time for which a result is held back, in case another turn follows it.

use std::future;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// An agent begins a queued turn at once. This leaves room for a busy machine.
const LULL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Lull {
    /// None while no result waits for one.
    ends_at: Option<Instant>,
}

impl Lull {
    /// Begins to count, unless it has begun. With no `length` it lasts the usual time.
    pub fn begin(&mut self, length: Option<Duration>) {
        let length = length.unwrap_or(LULL);

        self.ends_at.get_or_insert_with(|| Instant::now() + length);
    }

    pub fn cancel(&mut self) {
        self.ends_at = None;
    }

    /// Waits for its end, or for ever if it has not begun.
    pub async fn passed(self) {
        match self.ends_at {
            Some(end) => sleep_until(end).await,
            None => future::pending().await,
        }
    }
}
