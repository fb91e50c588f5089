//! Moves the write-ahead log into the store on another thread, since that waits for the disk and a
//! pause must not.
//!
//! The log can start again only once all of it has been moved. So floods wait meanwhile, and quiet
//! sources go on.

use std::sync::Arc;

use crate::model::Changes;
use crate::store::{Store, size_of_commit};
use crate::supervisor::hub::{Hub, HubMessage, QueuePlace};

/// About how much is written between two checkpoints.
const CHECKPOINT_BYTES: u64 = 8 << 20;

/// A batch of this many events comes from a flood.
const FLOOD_EVENTS: usize = 8;

pub struct Checkpoints {
    hub: Arc<Hub>,
    state: CheckpointState,
}

enum CheckpointState {
    /// None is under way, and about this much has been written since the last.
    Idle { bytes: u64 },
    /// One is under way, and floods get these places back when it ends.
    Running { withheld: Vec<QueuePlace> },
}

impl Checkpoints {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self {
            hub,
            state: CheckpointState::Idle { bytes: 0 },
        }
    }

    /// Counts a commit, and starts a checkpoint if one is due.
    pub fn record_commit(&mut self, written: &Changes) {
        let CheckpointState::Idle { bytes } = &mut self.state else {
            return;
        };

        *bytes += size_of_commit(written);

        if *bytes >= CHECKPOINT_BYTES {
            self.start();
        }
    }

    /// Gives a source its place back: at once, or after the checkpoint if it is flooding.
    pub fn release(&mut self, place: QueuePlace, events: usize) {
        if let CheckpointState::Running { withheld } = &mut self.state
            && events >= FLOOD_EVENTS
        {
            withheld.push(place);
        }
    }

    /// Records that the checkpoint has ended, and lets floods go on.
    pub fn record_end(&mut self) {
        self.state = CheckpointState::Idle { bytes: 0 };
    }

    fn start(&mut self) {
        self.state = CheckpointState::Running {
            withheld: Vec::new(),
        };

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
