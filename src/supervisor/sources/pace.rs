//! How often a source tells the engine of work that makes no event.

use std::future;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// The least time between two batches that tell only of work, so that a streamed reply sends few.
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct TellingPace {
    /// None until the engine has first been told.
    next_at: Option<Instant>,
}

impl TellingPace {
    pub fn is_due(&self) -> bool {
        self.next_at.is_none_or(|at| at <= Instant::now())
    }

    pub fn record_telling(&mut self) {
        self.next_at = Some(Instant::now() + INTERVAL);
    }

    /// Returns when the engine may next be told.
    pub fn next_telling(&self) -> NextTelling {
        NextTelling(Some(self.next_at.unwrap_or_else(Instant::now)))
    }
}

/// The time at which what a source holds back is to be sent, if it holds anything.
#[derive(Clone, Copy)]
pub struct NextTelling(Option<Instant>);

impl NextTelling {
    pub const NEVER: Self = Self(None);

    pub async fn reached(self) {
        match self.0 {
            Some(at) => sleep_until(at).await,
            None => future::pending().await,
        }
    }
}
