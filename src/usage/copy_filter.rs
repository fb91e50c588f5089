//! Tells at little cost that a reply is in only one log, as most are.
//!
//! Only the others need to be remembered. A table of every reply would take most of the time and
//! memory of a run whose logs are all in the index.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::protocol::ReplyId;

/// With this many, at most one reply in eight shares its slot by chance.
const SLOTS_PER_REPLY: usize = 8;

const SLOTS_PER_WORD: usize = u64::BITS as usize;

/// A bit for each slot, so that it all stays in the processor's cache.
pub struct CopyFilter {
    /// The slots in which more than one id has fallen.
    shared: Vec<u64>,
    hasher: RandomState,
}

impl CopyFilter {
    /// Makes a filter of the ids in all logs, of which there are `count`.
    pub fn of(ids: impl Iterator<Item = ReplyId>, count: usize) -> Self {
        let words = (count * SLOTS_PER_REPLY / SLOTS_PER_WORD).next_power_of_two();

        let mut taken = vec![0; words];
        let mut filter = Self {
            shared: vec![0; words],
            hasher: RandomState::default(),
        };

        for id in ids {
            let (word, bit) = filter.slot_of(id);

            filter.shared[word] |= taken[word] & bit;
            taken[word] |= bit;
        }

        filter
    }

    /// True of every id that came more than once, and of a few others.
    pub fn may_have_copies(&self, id: ReplyId) -> bool {
        let (word, bit) = self.slot_of(id);

        self.shared[word] & bit != 0
    }

    /// Returns the place of an id's word, and its bit in that.
    fn slot_of(&self, id: ReplyId) -> (usize, u64) {
        let hash = self.hasher.hash_one(id) as usize;
        let word = (hash / SLOTS_PER_WORD) & (self.shared.len() - 1);

        (word, 1 << (hash % SLOTS_PER_WORD))
    }
}
