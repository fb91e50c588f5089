//! New prose that may yet be thrown away, as a plan is that led to nothing.

use std::collections::VecDeque;

use super::file::{ChangedFile, FileWorth};
use super::sequences::{Fingerprint, Sequences, fingerprint};
use crate::model::limits;

/// Throwing a plan away takes the work back only if the plan outweighs what stays by this much.
const THROWN_AWAY_TO_KEPT: usize = 3;

/// The prose of each recent change since the last one that did more than write prose.
#[derive(Default)]
pub struct RecentProse {
    changes: VecDeque<Vec<Passage>>,
    trust: ProseTrust,
}

/// Once prose has been thrown away, the next is not believed, or the verdict would flap with each plan.
#[derive(Clone, Copy, Default, PartialEq)]
enum ProseTrust {
    #[default]
    Given,
    LostInThisChange,
    Lost,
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
    pub fn is_wary(&self) -> bool {
        self.trust != ProseTrust::Given
    }

    /// Follows the passages through a change. Returns how many changes' new work it throws away.
    pub fn follow(&mut self, files: &[ChangedFile]) -> u32 {
        for passage in self.changes.iter_mut().flatten() {
            if let Some(file) = files.iter().find(|file| passage.has_moved_to(file)) {
                passage.home = fingerprint(file.path());
            }
        }

        if !self.is_mostly_thrown_away_by(files) {
            return 0;
        }

        self.trust = ProseTrust::LostInThisChange;

        let was_counted = |passages: &Vec<Passage>| passages.iter().any(|it| it.was_counted);
        self.changes.drain(..).filter(was_counted).count() as u32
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
            let (FileWorth::Prose(size) | FileWorth::Doubted(size)) = *worth else {
                continue;
            };

            passages.push(Passage {
                home: fingerprint(file.path()),
                sample: file.written().sample(),
                size,
                was_counted: worth.is_new(),
            });
        }

        self.trust = match self.trust {
            ProseTrust::LostInThisChange => ProseTrust::Lost,
            ProseTrust::Lost if passages.is_empty() => ProseTrust::Lost,
            ProseTrust::Lost | ProseTrust::Given => ProseTrust::Given,
        };

        if self.changes.len() == limits::RECENT_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back(passages);
    }

    fn is_mostly_thrown_away_by(&self, files: &[ChangedFile]) -> bool {
        let mut thrown_away = 0;
        let mut kept = 0;

        for passage in self.changes.iter().flatten() {
            if files.iter().any(|file| passage.is_thrown_away_by(file)) {
                thrown_away += passage.size;
            } else {
                kept += passage.size;
            }
        }

        thrown_away > kept * THROWN_AWAY_TO_KEPT
    }
}

impl Passage {
    fn has_moved_to(&self, file: &ChangedFile) -> bool {
        let is_renamed = file.old_path().map(fingerprint) == Some(self.home);

        is_renamed || self.sample.are_mostly_in(file.added())
    }

    /// Text that is written anew in its place is a revision, and is judged as that.
    fn is_thrown_away_by(&self, file: &ChangedFile) -> bool {
        let is_replaced = file.written().len() * THROWN_AWAY_TO_KEPT > self.size;

        fingerprint(file.path()) == self.home
            && self.sample.are_mostly_in(file.discarded())
            && !is_replaced
    }
}
