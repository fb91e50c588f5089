//! How one checkout or branch has changed between two looks.

use std::collections::HashMap;
use std::path::PathBuf;

use super::commits::NewCommits;
use super::delta::FileDelta;
use super::journal::WorkPlace;
use super::ledger::CheckoutState;
use crate::probe::git::patch::ObjectId;

pub struct PlaceMove {
    pub place: WorkPlace,
    /// Where its files are, if it is checked out.
    pub root: Option<PathBuf>,
    pub before: CheckoutState,
    pub after: CheckoutState,
    pub commits: NewCommits,
    /// What a switch of branch changed.
    pub shelved: Vec<ShelvedFile>,
    /// The rest of the way from the one tree to the other, in order of path.
    pub deltas: Vec<FileDelta>,
}

/// A file whose old version stays on a branch that the checkout has left.
pub struct ShelvedFile {
    pub branch: String,
    pub delta: FileDelta,
}

impl PlaceMove {
    /// Returns the commit that it went on from, which a switch of branch will have checked out.
    pub fn landing(&self) -> Option<&ObjectId> {
        self.commits.base().or(self.after.head.as_ref())
    }

    /// Whether there is more to it than a switch of branch.
    pub fn has_work(&self) -> bool {
        !self.deltas.is_empty() || !self.commits.is_empty()
    }

    /// Takes a switch of branch out of its deltas.
    pub fn shelve(&mut self, files: Vec<ShelvedFile>) {
        let by_path = files.into_iter().map(|it| (it.delta.path.clone(), it));
        let mut by_path = HashMap::<_, _>::from_iter(by_path);

        for delta in &mut self.deltas {
            if let Some(file) = by_path.remove(&delta.path) {
                delta.old.clone_from(&file.delta.new);
                self.shelved.push(file);
            }
        }

        self.deltas.retain(|delta| delta.old != delta.new);
    }
}
