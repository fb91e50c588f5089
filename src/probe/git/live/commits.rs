//! The commits that a head has, and that no earlier look has seen.

use std::collections::HashMap;

use crate::model::Time;
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::{Git, GitError};

pub const MOST_COUNTED: usize = 20_000;

#[derive(Default)]
pub struct NewCommits {
    /// The parents of each.
    parents: HashMap<ObjectId, Vec<ObjectId>>,
    /// Those on the head's first-parent line, newest first.
    line: Vec<ObjectId>,
}

impl NewCommits {
    /// Lists the commits of `head` that no `known` head has, and that were made after `since` if that is given.
    pub fn find<'a>(
        git: &Git,
        head: &ObjectId,
        known: impl IntoIterator<Item = &'a ObjectId>,
        since: Option<Time>,
    ) -> Result<Self, GitError> {
        let mut revisions = format!("{head}\n");
        for known in known {
            if known == head {
                return Ok(Self::default());
            }
            revisions += &format!("^{known}\n");
        }

        let mut arguments = vec![
            "rev-list".to_owned(),
            "--parents".to_owned(),
            "--ignore-missing".to_owned(),
            format!("--max-count={MOST_COUNTED}"),
        ];
        arguments.extend(since.map(|since| format!("--max-age={}", since.timestamp())));
        arguments.push("--stdin".to_owned());

        let listing = git.output_given(&arguments, revisions.into())?;
        let mut commits = Self::default();

        for line in String::from_utf8_lossy(&listing).lines() {
            let mut ids = line.split(' ').map(ObjectId::new);

            if let Some(commit) = ids.next() {
                commits.parents.insert(commit, ids.collect());
            }
        }

        let mut next = Some(head);
        while let Some((commit, parents)) = next.and_then(|id| commits.parents.get_key_value(id)) {
            commits.line.push(commit.clone());
            next = parents.first();
        }

        Ok(commits)
    }

    /// Leaves out those that have been credited to another checkout.
    pub fn leave_out(&mut self, other: &Self) {
        self.parents.retain(|id, _| !other.parents.contains_key(id));
        self.line.retain(|id| !other.parents.contains_key(id));
    }

    pub fn count(&self) -> u64 {
        self.parents.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    pub fn has(&self, commit: &ObjectId) -> bool {
        self.parents.contains_key(commit)
    }

    /// Returns the commit that they were made on top of.
    pub fn base(&self) -> Option<&ObjectId> {
        self.parents.get(self.line.last()?)?.first()
    }

    /// Returns git's name for those on the first-parent line, if there are any.
    pub fn range(&self) -> Option<String> {
        let head = self.line.first()?;

        match self.base() {
            Some(base) => Some(format!("{base}..{head}")),
            None => Some(head.to_string()),
        }
    }

    /// Whether this commit merges only what has been seen before.
    pub fn is_merge_of_seen_work(&self, commit: &ObjectId) -> bool {
        match self.parents.get(commit).map(Vec::as_slice) {
            Some([_first, merged @ ..]) if !merged.is_empty() => {
                !merged.iter().any(|parent| self.has(parent))
            }
            Some(_) | None => false,
        }
    }

    /// Whether one of them merges this head.
    pub fn merges(&self, head: &ObjectId) -> bool {
        let mut parents = self.parents.values();

        parents.any(|parents| parents.iter().skip(1).any(|parent| parent == head))
    }
}
