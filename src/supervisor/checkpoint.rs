//! Moves the write-ahead log into the store on another thread, since that waits for the disk and a pause must not.
//!
//! The log can start again only once all of it has been moved. So floods wait meanwhile, and quiet sources go on.

use tokio::sync::OwnedSemaphorePermit;

use super::*;

/// About how much is written between two checkpoints.
const EVERY_BYTES: usize = 8 << 20;
const BYTES_PER_COMMIT: usize = 24 << 10;
/// A batch this large comes from a flood.
const FLOOD_EVENTS: usize = 8;

#[derive(Default)]
pub struct Checkpoints {
    written: usize,
    /// While one is under way: the places in the queue that floods will get back after it.
    withheld: Option<Vec<OwnedSemaphorePermit>>,
}

impl Checkpoints {
    pub fn withhold_if_flood(&mut self, events: usize, place: OwnedSemaphorePermit) {
        if events >= FLOOD_EVENTS
            && let Some(withheld) = &mut self.withheld
        {
            withheld.push(place);
        }
    }

    pub fn finished(&mut self) {
        (self.written, self.withheld) = (0, None);
    }
}

impl Supervisor {
    pub(super) fn checkpoint_if_due(&mut self, written: &Changes) {
        let checkpoints = &mut self.checkpoints;
        checkpoints.written += BYTES_PER_COMMIT
            + written
                .log
                .iter()
                .map(|line| line.json.len())
                .sum::<usize>();
        if checkpoints.written >= EVERY_BYTES && checkpoints.withheld.is_none() {
            checkpoints.withheld = Some(Vec::new());
            let hub = self.hub.clone();
            std::thread::spawn(move || {
                // If it fails, SQLite's own checkpoint follows, and a failing disk shows in the next commit.
                let _ = Store::checkpoint(&hub.state);
                hub.send(Message::Checkpointed);
            });
        }
    }
}
