//! Moves the write-ahead log into the store on another thread, since that waits for the disk and a
//! pause must not.
//!
//! The log can start again only once all of it has been moved. So a checkpoint has two stages, and floods
//! wait for the second, which is short. Quiet sources go on throughout.

use std::sync::Arc;

use crate::model::Changes;
use crate::store::{Store, size_of_commit};
use crate::supervisor::hub::{Hub, HubMessage, QueuePlace};

/// A checkpoint begins once about this much has been written.
const CHECKPOINT_BYTES: u64 = 8 << 20;

/// Past this much, floods wait for the first stage too, so that a slow disk does not let the log grow.
const MOST_BYTES: u64 = 12 << 20;

/// A batch of this many events comes from a flood.
const FLOOD_EVENTS: usize = 8;

pub struct Checkpoints {
    hub: Arc<Hub>,
    stage: CheckpointStage,
    /// About how much has been written since the last checkpoint ended.
    bytes: u64,
    /// Floods get these places back when the checkpoint ends.
    withheld: Vec<QueuePlace>,
}

#[derive(Clone, Copy, PartialEq)]
enum CheckpointStage {
    Idle,
    /// Most of the log is being moved, while more is added.
    Bulk,
    /// What was added meanwhile is being moved.
    Remainder,
}

impl Checkpoints {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self {
            hub,
            stage: CheckpointStage::Idle,
            bytes: 0,
            withheld: Vec::new(),
        }
    }

    /// Counts a commit, and starts a checkpoint if one is due.
    pub fn record_commit(&mut self, written: &Changes) {
        self.bytes += size_of_commit(written);

        if self.stage == CheckpointStage::Idle && self.bytes >= CHECKPOINT_BYTES {
            self.start(CheckpointStage::Bulk);
        }
    }

    /// Gives a source its place back: at once, or after the checkpoint if it is a flood that must wait.
    pub fn release(&mut self, place: QueuePlace, events: usize) {
        let floods_wait = match self.stage {
            CheckpointStage::Idle => false,
            CheckpointStage::Bulk => self.bytes >= MOST_BYTES,
            CheckpointStage::Remainder => true,
        };

        if floods_wait && events >= FLOOD_EVENTS {
            self.withheld.push(place);
        }
    }

    /// Records that a stage has ended. After the last, floods go on.
    pub fn record_end(&mut self) {
        if self.stage == CheckpointStage::Bulk {
            return self.start(CheckpointStage::Remainder);
        }

        self.stage = CheckpointStage::Idle;
        self.bytes = 0;
        self.withheld.clear();
    }

    fn start(&mut self, stage: CheckpointStage) {
        self.stage = stage;

        let hub = self.hub.clone();
        std::thread::spawn(move || {
            // SQLite's own checkpoint follows a failure, and a failing disk shows in the next commit.
            if let Err(error) = Store::checkpoint(hub.state()) {
                tracing::warn!("a checkpoint failed: {error:#}");
            }

            hub.send(HubMessage::CheckpointEnded);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;
    use crate::model::{Logged, Time};
    use crate::supervisor::hub::QueuePlaces;

    fn write(checkpoints: &mut Checkpoints, bytes: u64) {
        let mut changes = Changes::default();
        changes.log.push(Logged {
            at: Time::UNIX_EPOCH,
            agent: None,
            json: " ".repeat(bytes as usize).into(),
        });

        checkpoints.record_commit(&changes);
    }

    /// Whether a source that sends batches of so many events keeps getting its places back.
    fn may_go_on(checkpoints: &mut Checkpoints, source: &QueuePlaces, events: usize) -> bool {
        (0..10).all(|_| {
            let place = source.take().now_or_never();

            place.map(|it| checkpoints.release(it, events)).is_some()
        })
    }

    fn under_way(folder: &tempfile::TempDir) -> Checkpoints {
        let hub = Hub::new(mpsc::channel().0, folder.path().into());
        let mut checkpoints = Checkpoints::new(Arc::new(hub));
        write(&mut checkpoints, CHECKPOINT_BYTES);

        checkpoints
    }

    #[test]
    fn a_flood_waits_only_for_the_remainder_and_a_quiet_source_never_does() {
        let folder = tempfile::tempdir().unwrap();
        let mut checkpoints = under_way(&folder);
        let flood = QueuePlaces::new();
        assert!(may_go_on(&mut checkpoints, &flood, FLOOD_EVENTS));

        checkpoints.record_end();
        assert!(!may_go_on(&mut checkpoints, &flood, FLOOD_EVENTS));
        assert!(may_go_on(&mut checkpoints, &QueuePlaces::new(), 1));

        checkpoints.record_end();
        assert!(may_go_on(&mut checkpoints, &flood, FLOOD_EVENTS));
    }

    #[test]
    fn a_flood_that_outruns_the_disk_waits_for_the_bulk_too() {
        let folder = tempfile::tempdir().unwrap();
        let mut checkpoints = under_way(&folder);

        write(&mut checkpoints, MOST_BYTES - CHECKPOINT_BYTES);

        assert!(!may_go_on(
            &mut checkpoints,
            &QueuePlaces::new(),
            FLOOD_EVENTS
        ));
    }
}
