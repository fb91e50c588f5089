//! The first-parent commits of a repository, and their patches.

use std::collections::HashMap;
use std::ops::Range;
use std::vec;

use super::diff_output::read_field;
use super::differ::{DiffExtent, Differ, TreePair, tree_of};
use super::patch::{Commit, ObjectId, Patch};
use super::program::{Git, GitError};
use crate::model::Time;
use crate::model::words::clip;

const MOST_SUBJECT: usize = 200;
const MOST_LINE: usize = 1 << 10;
/// The start of the year 9000. A few spans added to it can still be written in RFC 3339.
const LATEST_SECOND: i64 = 221_845_392_000;
/// The commits behind a merge are counted among this many of the latest.
const MOST_ANCESTORS: usize = 500_000;

/// First-parent commits, oldest first. In a subfolder, only those that changed something under it.
#[derive(Default)]
pub struct CommitLog {
    entries: Vec<ListedCommit>,
    is_cut_short: bool,
}

#[derive(Clone)]
pub(super) struct ListedCommit {
    commit: Commit,
    tree: ObjectId,
    /// The tree before it. The oldest commit of a repository, or of a shallow clone, has the empty one.
    old_tree: ObjectId,
}

impl CommitLog {
    /// Lists the latest `most` commits of `range`: `OLD..NEW`, or one commit, meaning it and all before it.
    pub fn read(git: &Git, range: &str, most: usize) -> Result<Self, GitError> {
        Self::list(git, &[range], most)
    }

    /// Lists the latest `most` commits of HEAD, as far back as the first that is older than `since`.
    pub fn read_since(git: &Git, since: Time, most: usize) -> Result<Self, GitError> {
        let age = format!("--max-age={}", since.timestamp());

        Self::list(git, &[&age, "HEAD"], most)
    }

    fn list(git: &Git, revisions: &[&str], most: usize) -> Result<Self, GitError> {
        let limit = format!("--max-count={most}");
        let mut arguments = vec![
            "rev-list",
            "--first-parent",
            "--encoding=UTF-8",
            "--format=%H %T %ct %s",
            &limit,
        ];
        arguments.extend(revisions);
        arguments.push("--");

        // At the root this would leave out empty commits.
        if is_in_subfolder(git)? {
            arguments.push(".");
        }

        let mut output = git.stream(&arguments, Vec::new())?;
        let mut entries = Vec::new();
        let mut line = Vec::new();

        while read_field(&mut output, b'\n', MOST_LINE, &mut line)? {
            entries.extend(parse_entry(&String::from_utf8_lossy(&line)));
        }

        // Where the repository lacks an old commit, those after it are still a history.
        let is_cut_short = match output.finish() {
            Ok(()) => false,
            Err(GitError::Failed(_)) if !entries.is_empty() => true,
            Err(error) => return Err(error),
        };

        entries.reverse();
        link_trees(git, &mut entries);

        Ok(Self {
            entries,
            is_cut_short,
        })
    }

    /// Whether there are older commits that git could not read.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn commits(&self) -> impl DoubleEndedIterator<Item = &Commit> {
        self.entries.iter().map(|entry| &entry.commit)
    }

    /// Returns the commits at these positions.
    pub fn part(&self, positions: Range<usize>) -> Self {
        Self {
            is_cut_short: self.is_cut_short && positions.start == 0,
            entries: self.entries[positions].to_vec(),
        }
    }

    /// Returns how many commits each one brought: itself, and for a merge those that it merged.
    ///
    /// In a subfolder each counts as one, since what it merged may have been done elsewhere.
    pub fn commits_brought(&self, git: &Git) -> Result<Vec<u64>, GitError> {
        let mut parents = HashMap::new();
        if let (Some(oldest), Some(latest)) = (self.commits().next(), self.commits().next_back())
            && !is_in_subfolder(git)?
        {
            parents = parents_between(git, &oldest.id, &latest.id)?;
        }

        let counts = self
            .commits()
            .map(|commit| remove_ancestry(&mut parents, &commit.id).max(1));
        Ok(counts.collect())
    }

    /// Returns each commit's patch against its first parent. They are read as they are asked for.
    pub fn patches(self, git: &Git) -> Patches {
        self.diff(git, DiffExtent::Text)
    }

    /// Returns the same patches with no text or lines, which is much quicker.
    pub fn file_lists(self, git: &Git) -> Patches {
        self.diff(git, DiffExtent::Names)
    }

    fn diff(self, git: &Git, extent: DiffExtent) -> Patches {
        let mut commits = Vec::new();
        let mut pairs = Vec::new();

        for entry in self.entries {
            commits.push(entry.commit);
            pairs.push(TreePair {
                old: entry.old_tree,
                new: entry.tree,
            });
        }

        Patches {
            commits: commits.into_iter(),
            differ: Differ::new(git, pairs, extent),
        }
    }
}

fn is_in_subfolder(git: &Git) -> Result<bool, GitError> {
    Ok(!git.text(&["rev-parse", "--show-prefix"])?.is_empty())
}

type Parents = HashMap<ObjectId, Vec<ObjectId>>;

/// Returns the parents of every commit that `latest` has, and the first parent of `oldest` has not.
fn parents_between(git: &Git, oldest: &ObjectId, latest: &ObjectId) -> Result<Parents, GitError> {
    let arguments = [
        "rev-list",
        "--parents",
        // The oldest may have no parent.
        "--ignore-missing",
        &format!("--max-count={MOST_ANCESTORS}"),
        latest.as_str(),
        &format!("^{oldest}^"),
        "--",
    ];

    let mut output = git.stream(&arguments, Vec::new())?;
    let mut parents = Parents::new();
    let mut line = Vec::new();

    while read_field(&mut output, b'\n', MOST_LINE, &mut line)? {
        let text = String::from_utf8_lossy(&line);
        let mut ids = text.split(' ').map(ObjectId::new);

        if let Some(commit) = ids.next() {
            parents.insert(commit, ids.collect());
        }
    }

    Ok(parents)
}

/// Removes a commit and those of its ancestors that are left, and returns how many that was.
fn remove_ancestry(parents: &mut Parents, commit: &ObjectId) -> u64 {
    let mut removed = 0;
    let mut pending = vec![commit.clone()];

    while let Some(id) = pending.pop() {
        if let Some(its_parents) = parents.remove(&id) {
            removed += 1;
            pending.extend(its_parents);
        }
    }

    removed
}

/// Parses `ID TREE TIME SUBJECT`. The `commit ID` line that git puts before each gives `None`.
pub(super) fn parse_entry(line: &str) -> Option<ListedCommit> {
    let mut words = line.splitn(4, ' ');
    let id = ObjectId::new(words.next()?);
    let tree = ObjectId::new(words.next()?);
    let seconds: i64 = words.next()?.parse().unwrap_or(0);

    let commit = Commit {
        id,
        at: Time::from_timestamp(seconds.clamp(0, LATEST_SECOND), 0)?,
        subject: clip(words.next().unwrap_or_default(), MOST_SUBJECT),
    };

    Some(ListedCommit {
        commit,
        old_tree: tree.empty_tree(),
        tree,
    })
}

/// Gives each commit the tree before it. The commits that a subfolder's log leaves out changed nothing under it.
fn link_trees(git: &Git, entries: &mut [ListedCommit]) {
    let Some(oldest) = entries.first() else {
        return;
    };

    let parent_tree = tree_of(git, &format!("{}^", oldest.commit.id));
    let mut before = parent_tree.unwrap_or_else(|_no_parent| oldest.tree.empty_tree());

    for entry in entries {
        entry.old_tree = std::mem::replace(&mut before, entry.tree.clone());
    }
}

/// The patches of a log, oldest first. An absent object is no error. After an error there are no more.
pub struct Patches {
    commits: vec::IntoIter<Commit>,
    differ: Differ,
}

impl Patches {
    /// How many of the patches so far lack some text, because the repository does or git failed.
    pub fn incomplete(&self) -> usize {
        self.differ.incomplete_patches()
    }
}

impl Iterator for Patches {
    type Item = Result<Patch, GitError>;

    fn next(&mut self) -> Option<Self::Item> {
        let commit = Some(self.commits.next()?);

        match self.differ.next_patch() {
            Ok(patch) => Some(Ok(Patch { commit, ..patch? })),
            Err(error) => {
                self.commits = Vec::new().into_iter();
                Some(Err(error))
            }
        }
    }
}
