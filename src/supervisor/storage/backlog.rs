//! What failed commits held that nothing else would write again.
//!
//! When the store recovers, the engine hands over every row that it has. It cannot do the same for
//! what it has counted or dropped, so that is kept here.

use crate::model::{AgentName, Changes, TimedTally};

/// The most tallies that are kept, so that a long fault cannot fill our memory.
const MOST_TALLIES: usize = 100_000;

#[derive(Default)]
pub struct Backlog {
    tallies: Vec<TimedTally>,
    forgotten: Vec<AgentName>,
}

impl Backlog {
    /// Moves everything into the commit that is about to be tried.
    pub fn move_into(&mut self, changes: &mut Changes) {
        changes.tallies.append(&mut self.tallies);
        changes.forgotten.append(&mut self.forgotten);
    }

    /// Keeps what it must of a commit that failed.
    pub fn keep(&mut self, failed: Changes) {
        self.tallies = failed.tallies;
        self.tallies.truncate(MOST_TALLIES);
        self.forgotten = failed.forgotten;
    }
}
