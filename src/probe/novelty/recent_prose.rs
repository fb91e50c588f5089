//! New prose that may yet be thrown away, as a plan is that led to nothing.

use std::collections::{BTreeSet, VecDeque};

use super::file::{ChangedFile, FileWorth};
use super::sequences::{Fingerprint, Sequences, fingerprint};
use crate::model::limits;
use crate::probe::git::FileChangeKind;

/// Deleting a plan takes the work back only if the plan outweighs what stays by this much.
const DELETED_TO_KEPT: usize = 3;

/// The prose of each recent change since the last one that did more than write prose.
#[derive(Default)]
pub struct RecentProse {
    changes: VecDeque<Vec<Passage>>,
    /// The names of files that were just written and thrown away. The next of each is not believed.
    scratch: BTreeSet<Fingerprint>,
}

/// What one change wrote in one file.
struct Passage {
    /// Of the path of the file that has the text now.
    home: Fingerprint,
    sample: Sequences,
    size: usize,
    was_counted: bool,
}

impl RecentProse {
    /// Follows the passages through a change. Returns how many changes' new work it throws away.
    pub fn follow(&mut self, files: &[ChangedFile]) -> u32 {
        for passage in self.changes.iter_mut().flatten() {
            if let Some(file) = files.iter().find(|file| passage.has_moved_to(file)) {
                passage.home = fingerprint(file.path());
            }
        }

        let is_deleted = |file: &&ChangedFile| file.kind() == FileChangeKind::Deleted;
        let deleted: Vec<&ChangedFile> = files.iter().filter(is_deleted).collect();
        if !self.are_mostly_in(&deleted) {
            return 0;
        }

        self.scratch = deleted.iter().map(|file| file.name()).collect();

        let was_counted =
            |passages: &Vec<Passage>| passages.iter().any(|passage| passage.was_counted);
        self.changes.drain(..).filter(was_counted).count() as u32
    }

    pub fn is_scratch(&self, file: &ChangedFile) -> bool {
        self.scratch.contains(&file.name())
    }

    /// Records one change, with the worth of each of its files.
    pub fn record(&mut self, files: &[ChangedFile], worths: &[FileWorth]) {
        // The plans have led to something.
        if worths.contains(&FileWorth::Product) {
            *self = Self::default();
            return;
        }

        let mut passages = Vec::new();

        for (file, worth) in files.iter().zip(worths) {
            let size = match worth {
                FileWorth::Prose(new_sequences) => *new_sequences,
                FileWorth::Scratch => file.added().len(),
                FileWorth::Product | FileWorth::Nothing | FileWorth::Unreadable => continue,
            };

            self.scratch.remove(&file.name());
            passages.push(Passage {
                home: fingerprint(file.path()),
                sample: file.sample_of_written(),
                size,
                was_counted: worth.is_new(),
            });
        }

        if self.changes.len() == limits::RECENT_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back(passages);
    }

    fn are_mostly_in(&self, files: &[&ChangedFile]) -> bool {
        let homes: BTreeSet<_> = files.iter().map(|it| fingerprint(it.path())).collect();
        let mut inside = 0;
        let mut outside = 0;

        for passage in self.changes.iter().flatten() {
            if homes.contains(&passage.home) {
                inside += passage.size;
            } else {
                outside += passage.size;
            }
        }

        inside > outside * DELETED_TO_KEPT
    }
}

impl Passage {
    fn has_moved_to(&self, file: &ChangedFile) -> bool {
        let is_renamed = file.old_path().map(fingerprint) == Some(self.home);

        is_renamed || self.sample.are_mostly_in(file.added())
    }
}
