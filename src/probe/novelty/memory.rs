//! The sequences and the states of files that have been seen before.

use std::mem;

use foldhash::HashSet;

use super::file::ChangedFile;
use super::sequences::{Fingerprint, Sequences};

/// About two novels. The sets then take 2.6 MB together.
const GENERATION: usize = 200_000;

/// Holds one to two generations of what was seen last. What it has forgotten looks new again.
#[derive(Default)]
pub struct Memory {
    young: HashSet<Fingerprint>,
    old: HashSet<Fingerprint>,
}

impl Memory {
    pub fn has(&self, seen: Fingerprint) -> bool {
        self.young.contains(&seen) || self.old.contains(&seen)
    }

    pub fn count_new(&self, sequences: &Sequences) -> usize {
        sequences.iter().filter(|it| !self.has(*it)).count()
    }

    /// Learns what a change removes, so that neither moving it nor bringing it back is new.
    pub fn learn_what_was_there(&mut self, file: &ChangedFile) {
        self.learn(file.removed().iter());
        self.learn(file.state_before());
    }

    pub fn learn_what_is_there(&mut self, file: &ChangedFile) {
        self.learn(file.added().iter());
        self.learn([file.state_after()]);
    }

    fn learn(&mut self, seen: impl IntoIterator<Item = Fingerprint>) {
        for fingerprint in seen {
            if self.young.len() >= GENERATION {
                self.old = mem::take(&mut self.young);
            }

            self.young.insert(fingerprint);
        }
    }
}
