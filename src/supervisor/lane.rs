//! Runs work that may block, so that a piece which hangs holds up no other.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use super::descriptors;
use crate::model::Problem;

/// The most pieces of work that a lane has under way at once, not counting the slow ones.
const PLACES: usize = 32;

/// Work that has taken this long waits for something, and gives its place to the next.
const SLOW_AFTER: Duration = Duration::from_millis(250);

/// Starts each piece of work on a thread of its own, in order. Nobody waits for such a thread to end.
#[derive(Clone)]
pub struct Lane {
    places: Arc<Semaphore>,
}

impl Lane {
    pub fn new() -> Self {
        Self {
            places: Arc::new(Semaphore::new(PLACES.min(descriptors::probes_at_once()))),
        }
    }

    /// Returns the result of `work`, however long that takes.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let result = self.start(work).await?;

        result.await.map_err(|_| lost_thread())
    }

    /// Returns the result of `work`, or `None` if it is still under way after `patience`.
    pub async fn run_within<T: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Option<T>, Problem> {
        let result = self.start(work).await?;

        match timeout(patience, result).await {
            Ok(result) => result.map(Some).map_err(|_| lost_thread()),
            Err(_late) => Ok(None),
        }
    }

    /// Waits for a place, and keeps it until `work` has ended or proved slow.
    async fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<oneshot::Receiver<T>, Problem> {
        let _place = self.places.acquire().await;

        let (result_sender, result) = oneshot::channel();
        let (under_way, ended) = oneshot::channel::<()>();

        let serve = move || {
            let _ = result_sender.send(work());
            drop(under_way);
        };
        thread::Builder::new()
            .spawn(serve)
            .map_err(|error| Problem::new(format!("no thread could be started ({error})")))?;

        let _ = timeout(SLOW_AFTER, ended).await;

        Ok(result)
    }
}

fn lost_thread() -> Problem {
    Problem::new("its thread failed; supervisor.log says why")
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[tokio::test]
    async fn work_that_hangs_in_every_place_does_not_keep_out_the_next() {
        let lane = Lane::new();
        let hung = PLACES + 1;
        let release = Arc::new(Barrier::new(hung + 1));

        let hang = || {
            let release = release.clone();
            lane.run_within(Duration::ZERO, move || release.wait().is_leader())
        };
        let results = futures_util::future::join_all((0..hung).map(|_| hang())).await;

        assert_eq!(results, vec![Ok(None); hung]);
        assert_eq!(lane.run(|| 7).await, Ok(7));

        release.wait();
    }
}
