//! Tells an event that is new from one that an agent has sent before.

use std::collections::VecDeque;
use std::mem;

use crate::model::{AgentName, Changes, EventIds, limits};

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Whether an event's id has come before.
#[derive(Debug, PartialEq)]
pub enum Sighting {
    First,
    Repeat,
}

/// The hashes of an agent's latest [`limits::EVENT_IDS`] event ids.
///
/// They are checked here because an index on them would cost the store most of its speed.
pub struct SeenIds {
    agent: AgentName,
    oldest_first: VecDeque<u64>,
    known: foldhash::HashSet<u64>,
    unsaved: Vec<u64>,
}

impl SeenIds {
    pub fn load(agent: &AgentName, stored: Vec<u64>) -> Self {
        let mut seen = Self {
            agent: agent.clone(),
            oldest_first: VecDeque::new(),
            known: foldhash::HashSet::default(),
            unsaved: Vec::new(),
        };

        for hash in stored {
            seen.remember(hash);
        }

        seen
    }

    /// Remembers an id, and says whether it had come before.
    pub fn see(&mut self, id: &str) -> Sighting {
        let hash = stable_hash(id);
        let sighting = self.remember(hash);

        if sighting == Sighting::First {
            self.unsaved.push(hash);
        }

        sighting
    }

    fn remember(&mut self, hash: u64) -> Sighting {
        if !self.known.insert(hash) {
            return Sighting::Repeat;
        }

        self.oldest_first.push_back(hash);
        if self.oldest_first.len() > limits::EVENT_IDS
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.known.remove(&oldest);
        }

        Sighting::First
    }

    pub fn save(&mut self, changes: &mut Changes) {
        if self.unsaved.is_empty() {
            return;
        }

        changes.event_ids.push(EventIds {
            agent: self.agent.clone(),
            hashes: mem::take(&mut self.unsaved),
        });
    }
}

/// FNV-1a, because the hashes are stored and must mean the same to the next release.
fn stable_hash(id: &str) -> u64 {
    let mut hash = FNV_OFFSET;

    for byte in id.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    }

    hash
}
