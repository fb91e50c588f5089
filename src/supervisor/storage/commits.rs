//! The supervisor's store: when it is written, and whether it works.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::backlog::{Backlog, lines_to_keep};
use super::checkpoints::Checkpoints;
use super::pruning::Pruning;
use crate::engine::Input;
use crate::model::{Changes, Problem, StoreFailure, words};
use crate::store::Store;
use crate::supervisor::driver::Driver;
use crate::supervisor::hub::{Hub, QueuePlace};
use crate::supervisor::names::file_stamp;

/// Under a flood, events are stored at least this often. A pause may have to wait for that much to
/// be written.
const BATCH_INTERVAL: Duration = Duration::from_millis(2);

/// How often a failing store is tried again.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// The bookmark that trial writes go to.
const TRIAL_BOOKMARK: &str = "trial";

/// A trial for recovery writes the time this many times, about 100 KB. A small write may fit where
/// a real one would not.
const RECOVERY_TRIAL_REPEATS: usize = 4_096;

/// About the most that an event grows by in the log, with its time and its agent.
const BYTES_ADDED_PER_EVENT: usize = 128;

/// Returns what a caller is told whose request had to be stored.
pub fn refusal(failure: &StoreFailure) -> Problem {
    Problem::new(format!("it could not be stored: {failure}")).with_help(failure.remedy())
}

/// The store, and all that is known of its writes. It tells the engine when they fail and when they
/// work again.
pub struct Storage {
    store: Store,
    fault: Option<WriteFault>,
    backlog: Backlog,
    /// The log lines of the next commit are an emission's, and are kept if it fails.
    is_next_promised: bool,
    /// Trial writes so far. Each writes its number, since SQLite may skip a write that changes nothing.
    trials: u64,
    committed_at: Option<Instant>,
    checkpoints: Checkpoints,
    pruning: Pruning,
}

/// Stands from a failed write until a trial succeeds.
struct WriteFault {
    error: StoreFailure,
    tried_at: Instant,
}

impl Storage {
    pub fn new(store: Store, hub: Arc<Hub>) -> Self {
        store.keep_reserve();

        Self {
            store,
            fault: None,
            backlog: Backlog::default(),
            is_next_promised: false,
            trials: 0,
            committed_at: None,
            checkpoints: Checkpoints::new(hub),
            pruning: Pruning::default(),
        }
    }

    /// Returns the store, for reading and for what is written outside commits.
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn is_failing(&self) -> bool {
        self.fault.is_some()
    }

    /// Returns whether changes have been gathered for long enough.
    pub fn is_batch_due(&self) -> bool {
        self.committed_at
            .is_none_or(|at| at.elapsed() >= BATCH_INTERVAL)
    }

    /// Begins to gather the changes of the next commit.
    pub fn start_batch(&mut self) {
        self.committed_at = Some(Instant::now());
    }

    /// Returns when the store next needs pruning or, if it fails, trying again.
    pub fn deadline(&self) -> Option<Instant> {
        let retry = self.fault.as_ref().map(|it| it.tried_at + RETRY_INTERVAL);

        [retry, self.pruning.deadline()].into_iter().flatten().min()
    }

    /// Tests that the store can be written. If it cannot, the engine is told.
    pub fn check_writable(&mut self, driver: &mut Driver) -> Result<(), StoreFailure> {
        self.check_room_for(0, 0, driver)
    }

    /// Tests that the store can take `events` of so many `bytes`, before the engine is given them,
    /// since it could not take them back. If it cannot, they are counted as not stored.
    pub fn check_room_for(
        &mut self,
        events: usize,
        bytes: usize,
        driver: &mut Driver,
    ) -> Result<(), StoreFailure> {
        self.trials += 1;

        let checked = match &self.fault {
            Some(fault) => Err(fault.error.clone()),
            None => self
                .store
                .make_room(bytes + events * BYTES_ADDED_PER_EVENT)
                .and_then(|()| self.write_trial(&self.trials.to_string())),
        };

        if let Err(error) = &checked {
            self.record_failure(error, events, driver);
        }

        checked
    }

    /// Has the log lines of the next commit kept until they are stored, even if it fails.
    pub fn promise_next_commit(&mut self) {
        self.is_next_promised = true;
    }

    /// Writes changes in one transaction.
    pub fn write(&mut self, mut changes: Changes, driver: &mut Driver) -> Result<(), StoreFailure> {
        let is_promised = std::mem::take(&mut self.is_next_promised);
        if changes == Changes::default() {
            return Ok(());
        }

        if is_promised {
            self.backlog.promise(std::mem::take(&mut changes.log));
        }
        let promised = self.backlog.move_into(&mut changes);

        if let Err(error) = self.commit(&changes) {
            let kept = lines_to_keep(&changes.log, promised, &error);

            self.record_failure(&error, changes.log.len() - kept, driver);
            self.backlog.keep(changes, kept);
            return Err(error);
        }

        self.checkpoints.record_commit(&changes);
        Ok(())
    }

    /// Tries a failing store again, if that is due.
    pub fn retry_if_due(&mut self, driver: &mut Driver) {
        if let Some(fault) = &self.fault
            && fault.tried_at.elapsed() >= RETRY_INTERVAL
        {
            self.retry(driver);
        }
    }

    /// Tries a failing store again. If it works, the engine's next commit has every row.
    pub fn retry(&mut self, driver: &mut Driver) {
        let Some(fault) = &mut self.fault else {
            return;
        };

        fault.tried_at = Instant::now();

        // What has grown old since the last step may be just the room that is lacking.
        self.pruning.step(&self.store, driver.engine());

        let filler = driver.now().to_string().repeat(RECOVERY_TRIAL_REPEATS);
        let trial = self
            .write_trial(&filler)
            .and_then(|()| self.write_trial(""));

        match trial {
            Ok(()) => {
                tracing::info!("the store works again");
                self.resume_writing(driver);
            }
            Err(error) => self.record_failure(&error, 0, driver),
        }
    }

    /// Writes the store into its folder again, and says where another that stood there has gone.
    pub fn write_again(&mut self, driver: &mut Driver) -> anyhow::Result<Option<PathBuf>> {
        let aside = self.store.write_again(&file_stamp(driver.now()))?;

        self.store.keep_reserve();
        self.retry(driver);

        Ok(aside)
    }

    /// Has the next commit, which is the last, try to store all that earlier ones could not.
    pub fn prepare_last_commit(&mut self, driver: &mut Driver) {
        self.store.prepare_last_writes();

        if self.is_failing() {
            self.resume_writing(driver);
        }
    }

    /// Returns what a supervisor that ends now leaves unstored, if anything.
    pub fn loss(&self) -> Option<Problem> {
        let error = &self.fault.as_ref()?.error;
        let spend = self.backlog.spend();

        if *error == StoreFailure::Removed {
            return Some(Problem::new(
                "the store's files were removed or overwritten, and could not be written again; \
                 what they held is lost, and budgets may count from zero",
            ));
        }

        let mut what = format!(
            "the store could not be written ({error}), so the supervisor's last changes are lost"
        );
        if !spend.is_empty() {
            let spend = words::spend(&spend);
            what += &format!(", and with them {spend} of spend, which no budget or report counts");
        }

        Some(Problem::new(what))
    }

    /// Drops a little old history, if that is due.
    pub fn prune_if_due(&mut self, driver: &Driver) {
        self.pruning.step_if_due(&self.store, driver.engine());
    }

    /// Stores how far a reader of the log has got, and returns that.
    pub fn set_bookmark(&self, name: &str, value: String) -> Result<String, Problem> {
        match self.store.set_bookmark(name, &value) {
            Ok(()) => Ok(value),
            Err(error) => Err(Problem::new(error.to_string())),
        }
    }

    /// Gives a source back the place of a batch of `events`, as soon as the store can take more.
    pub fn release(&mut self, place: QueuePlace, events: usize) {
        self.checkpoints.release(place, events);
    }

    pub fn record_checkpoint_end(&mut self) {
        self.checkpoints.record_end();
    }

    fn commit(&mut self, changes: &Changes) -> Result<(), StoreFailure> {
        if let Some(forgetting) = self.backlog.forgetting() {
            self.store.commit(&forgetting)?;
            self.backlog.record_forgetting();
        }

        self.store.commit(changes)
    }

    fn write_trial(&self, value: &str) -> Result<(), StoreFailure> {
        self.store.set_bookmark(TRIAL_BOOKMARK, value)
    }

    fn resume_writing(&mut self, driver: &mut Driver) {
        self.fault = None;
        driver.step(Input::StoreRecovered);
    }

    /// Records that `events` were not stored.
    fn record_failure(&mut self, error: &StoreFailure, events: usize, driver: &mut Driver) {
        let last = self.fault.take();
        let is_news = last.as_ref().is_none_or(|last| last.error != *error);

        if is_news {
            tracing::error!(%error, "the store cannot be written");
        }

        self.fault = Some(WriteFault {
            error: error.clone(),
            tried_at: last.map_or_else(Instant::now, |last| last.tried_at),
        });

        if is_news || events > 0 {
            driver.step(Input::StoreFailed {
                error: error.clone(),
                unstored: events as u64,
            });
        }
    }
}
