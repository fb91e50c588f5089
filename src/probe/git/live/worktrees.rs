//! Which of a repository's worktrees an agent's work is looked for in.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::checkout::{AgentRepository, Checkout};
use crate::model::Time;
use crate::os;
use crate::probe::git::patch::ObjectId;
use crate::probe::git::program::GitError;

const MOST_FOLLOWED: usize = 16;

/// A worktree's .git file holds one path.
const LINK_BYTES: u64 = 8 << 10;

/// A worktree as git lists it.
pub(super) struct ListedWorktree {
    root: PathBuf,
    head: Option<ObjectId>,
    branch: Option<String>,
    /// Another agent's folder is in it.
    is_taken: bool,
}

/// Every worktree of a repository, the main one first.
pub struct Worktrees {
    own_root: PathBuf,
    listed: Vec<ListedWorktree>,
}

impl Worktrees {
    /// `other_folders` are those of the other agents.
    pub fn of(repository: &AgentRepository, other_folders: &[PathBuf]) -> Result<Self, GitError> {
        let listing = repository.git.text(&["worktree", "list", "--porcelain"])?;
        let mut worktrees = Self {
            own_root: repository.own.root.clone(),
            listed: listing.split("\n\n").filter_map(parse).collect(),
        };

        for folder in other_folders.iter().flat_map(fs::canonicalize) {
            if let Some(place) = worktrees.place_around(&folder) {
                worktrees.listed[place].is_taken = true;
            }
        }

        Ok(worktrees)
    }

    /// Returns the place in the list of the innermost worktree that has this folder.
    fn place_around(&self, folder: &Path) -> Option<usize> {
        folder.ancestors().find_map(|root| {
            let mut listed = self.listed.iter();
            listed.position(|worktree| worktree.root == root)
        })
    }

    /// Returns the roots of all but the agent's own.
    pub fn other_roots(&self) -> impl Iterator<Item = &Path> {
        let roots = self.listed.iter().map(|worktree| worktree.root.as_path());

        roots.filter(|root| !self.own_root.starts_with(root))
    }

    /// Whether another agent works in this repository.
    pub fn are_shared(&self) -> bool {
        self.listed.iter().any(|worktree| worktree.is_taken)
    }

    pub fn own_branch(&self) -> Option<String> {
        let own = self.listed.iter().find(|it| it.root == self.own_root)?;

        own.branch.clone()
    }

    pub fn has_checked_out(&self, branch: &str) -> bool {
        let mut listed = self.listed.iter();

        listed.any(|worktree| worktree.branch.as_deref() == Some(branch))
    }

    /// Returns the linked worktrees whose work counts as the agent's, the last used first.
    pub fn followed(&self, first_look: Time) -> Vec<Checkout> {
        let linked = self.listed.iter().skip(1);
        let mut checkouts: Vec<Checkout> = linked
            .filter(|worktree| self.counts(worktree, first_look))
            .filter_map(checkout_of)
            .collect();

        checkouts.sort_by_cached_key(|checkout| Reverse(modified_at(&checkout.index)));
        checkouts.truncate(MOST_FOLLOWED);
        checkouts
    }

    /// Returns the names of the linked worktrees that are not `followed`.
    pub fn passed_over(&self, followed: &[Checkout]) -> BTreeSet<String> {
        let checkouts = self.listed.iter().filter_map(checkout_of);
        let mut names = BTreeSet::from_iter(checkouts.map(|checkout| checkout.name()));

        for checkout in followed {
            names.remove(&checkout.name());
        }

        names
    }

    fn counts(&self, worktree: &ListedWorktree, first_look: Time) -> bool {
        if worktree.is_taken || worktree.root == self.own_root {
            return false;
        }

        let around = worktree.root.parent();
        if let Some(place) = around.and_then(|parent| self.place_around(parent)) {
            let outer = &self.listed[place];

            if outer.root == self.own_root {
                return true;
            }
            if outer.is_taken {
                return false;
            }
        }

        // To an agent that was given a linked worktree, those that were there before are somebody else's.
        let linked = &self.listed[1..];
        let is_guest = linked.iter().any(|other| other.root == self.own_root);

        !is_guest || modified_at(&worktree.root.join(".git")) > Some(first_look)
    }
}

pub(super) fn parse(record: &str) -> Option<ListedWorktree> {
    let value_of = |key: &str| record.lines().find_map(|line| line.strip_prefix(key));

    let root = value_of("worktree ")?;
    let head = value_of("HEAD ").filter(|id| id.bytes().any(|digit| digit != b'0'));

    Some(ListedWorktree {
        root: fs::canonicalize(root).unwrap_or_else(|_gone| root.into()),
        head: head.map(ObjectId::new),
        branch: value_of("branch refs/heads/").map(String::from),
        is_taken: false,
    })
}

/// Returns `None` for a worktree whose folder has gone, or whose files git has yet to check out.
fn checkout_of(worktree: &ListedWorktree) -> Option<Checkout> {
    let link = worktree.root.join(".git");
    let link = String::from_utf8(os::read_regular(&link, LINK_BYTES).ok()?).ok()?;
    let git_folder = link.strip_prefix("gitdir: ")?.trim_end();
    let index = worktree.root.join(git_folder).join("index");
    if !index.exists() {
        return None;
    }

    Some(Checkout {
        root: worktree.root.clone(),
        index,
        head: worktree.head.clone(),
        branch: worktree.branch.clone(),
    })
}

fn modified_at(path: &Path) -> Option<Time> {
    Some(fs::metadata(path).ok()?.modified().ok()?.into())
}
