//! When old history is dropped from the store.

use std::time::{Duration, Instant};

use crate::engine::Engine;
use crate::model::StoreFailure;
use crate::store::{PruneStep, Store};

/// The rest after a step that left nothing to do, unless the retention is shorter still.
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);

/// The least such rest. It also comes before the first step, which start-up should not wait for.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);

/// The rest between steps while there is more to drop. It leaves room for several commits.
const STEP_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Pruning {
    /// None until the first commit.
    due_at: Option<Instant>,
}

impl Pruning {
    pub fn deadline(&self) -> Option<Instant> {
        self.due_at
    }

    /// Drops a little of what is too old, if a step is due.
    pub fn step_if_due(&mut self, store: &Store, engine: &Engine) {
        let due_at = self
            .due_at
            .get_or_insert_with(|| Instant::now() + SHORTEST_INTERVAL);
        if *due_at > Instant::now() {
            return;
        }

        self.step(store, engine);
    }

    /// Drops a little of what is too old.
    pub fn step(&mut self, store: &Store, engine: &Engine) {
        let config = engine.config();
        let cutoff = engine
            .uptime()
            .retention_cutoff(config.retention, engine.now());

        let retention = config.retention.to_std().unwrap_or_default();
        let idle_interval = retention.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);

        let interval = match store.prune(cutoff, engine.now(), &config.calendar) {
            Ok(PruneStep::MayBeMore) => STEP_INTERVAL,
            Ok(PruneStep::NothingLeft) => {
                store.keep_reserve();
                idle_interval
            }
            Err(error) => {
                tracing::debug!(%error, "old history could not be pruned");

                // There is something to drop, and no room to do it in.
                if error == StoreFailure::Full {
                    store.release_reserve();
                }

                SHORTEST_INTERVAL
            }
        };

        self.due_at = Some(Instant::now() + interval);
    }
}
