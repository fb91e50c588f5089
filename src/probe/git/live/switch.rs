//! Work that leaves a checkout and stays on a branch. Going back to `main` after a pull request undoes nothing.

use std::collections::{BTreeMap, HashMap};

use super::delta::FileDelta;
use super::journal::WorkPlace;
use super::place_move::{PlaceMove, ShelvedFile};
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::{Git, GitError};

/// The branch that has each file, by its path.
type BranchesByPath = HashMap<String, String>;

/// Lists the files that count and differ between two trees or commits.
type ListDeltas<'a> = &'a dyn Fn(&ObjectId, &ObjectId) -> Result<Vec<FileDelta>, GitError>;

/// Finds the files of a checkout that changed only because it left a branch.
pub struct SwitchFinder<'a> {
    pub git: &'a Git,
    pub deltas: ListDeltas<'a>,
    /// The tip of each branch.
    pub branches: &'a BTreeMap<String, ObjectId>,
    /// All that the look found.
    pub moves: &'a [PlaceMove],
}

impl SwitchFinder<'_> {
    pub fn shelved_by(&self, moved: &PlaceMove) -> Result<Vec<ShelvedFile>, GitError> {
        let Some(landing) = moved.landing() else {
            return Ok(Vec::new());
        };

        let mut branches = self.committed_on_stray_branches(moved)?;
        branches.extend(self.left_on_last_branch(moved, landing)?);
        if branches.is_empty() {
            return Ok(Vec::new());
        }

        let mut shelved = Vec::new();
        for delta in (self.deltas)(&moved.before.tree, landing)? {
            if let Some(branch) = branches.remove(&delta.path) {
                shelved.push(ShelvedFile { branch, delta });
            }
        }

        Ok(shelved)
    }

    /// Returns what the last look saw uncommitted, and a branch that no look saw checked out now has.
    fn committed_on_stray_branches(&self, moved: &PlaceMove) -> Result<BranchesByPath, GitError> {
        let mut on_strays = BranchesByPath::new();

        for stray in self.moves {
            if let WorkPlace::Branch(name) = &stray.place {
                let paths = stray.deltas.iter().map(|delta| delta.path.clone());
                on_strays.extend(paths.map(|path| (path, name.clone())));
            }
        }
        if on_strays.is_empty() {
            return Ok(on_strays);
        }

        let dirty = (self.deltas)(&moved.before.committed(), &moved.before.tree)?;
        let paths = dirty.iter().map(|delta| &delta.path);

        Ok(paths
            .filter_map(|path| on_strays.remove_entry(path))
            .collect())
    }

    /// Returns what was committed on the branch that it has left, unless that has been merged or deleted.
    fn left_on_last_branch(
        &self,
        moved: &PlaceMove,
        landing: &ObjectId,
    ) -> Result<BranchesByPath, GitError> {
        let PlaceMove { before, after, .. } = moved;
        let (Some(branch), Some(old_head), Some(head)) =
            (&before.branch, &before.head, &after.head)
        else {
            return Ok(BranchesByPath::new());
        };

        let has_left = after.branch != before.branch && self.branches.contains_key(branch);
        if !has_left || self.is_ancestor(old_head, head) {
            return Ok(BranchesByPath::new());
        }

        let deltas = (self.deltas)(landing, old_head)?.into_iter();
        Ok(deltas.map(|delta| (delta.path, branch.clone())).collect())
    }

    fn is_ancestor(&self, old: &ObjectId, new: &ObjectId) -> bool {
        let arguments = ["merge-base", "--is-ancestor", old.as_str(), new.as_str()];

        self.git.output(&arguments).is_ok()
    }
}
