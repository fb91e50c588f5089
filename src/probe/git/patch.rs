//! What one commit, or one stretch of work, changed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{CommitNote, Time};

const SHORT_ID_LENGTH: usize = 7;

/// The difference between two trees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// `None` for a change that is not one commit.
    pub commit: Option<Commit>,
    /// In order of path.
    pub files: Vec<FilePatch>,
    /// How many more files changed than are listed. It is 1 where the repository lacks a tree, and git cannot say.
    pub unlisted_files: u64,
}

impl Patch {
    pub fn files_changed(&self) -> u64 {
        self.files.len() as u64 + self.unlisted_files
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub id: ObjectId,
    /// The committer's time.
    pub at: Time,
    /// Not masked.
    pub subject: String,
}

impl Commit {
    pub fn note(&self) -> CommitNote {
        CommitNote {
            id: self.id.as_str().chars().take(SHORT_ID_LENGTH).collect(),
            subject: self.subject.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FilePatch {
    /// From the repository's root. For a rename, the new one.
    pub path: String,
    /// What a renamed file was called.
    pub old_path: Option<String>,
    pub kind: FileChangeKind,
    /// For a submodule, these name its commits. A change of mode or name alone leaves the two equal.
    pub old_blob: Option<BlobId>,
    pub new_blob: Option<BlobId>,
    /// `None` for a submodule, and for a file that is binary, too large, or absent from the repository.
    pub text: Option<ChangedText>,
    /// Exact even where the text is cut, and 0 where there is none.
    pub lines_added: u64,
    pub lines_removed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// The changed lines of a file, with no context. Each ends in `\n`, and never in `\r\n`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChangedText {
    pub added: String,
    pub removed: String,
}

/// Git's name for a commit, a tree or a file's content, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(Box<str>);

/// The name of a file's content.
pub type BlobId = ObjectId;

impl ObjectId {
    const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
    const EMPTY_TREE_SHA256: &str =
        "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

    pub fn new(hexadecimal: &str) -> Self {
        Self(hexadecimal.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the tree with no files, in the repository that this id is from.
    pub fn empty_tree(&self) -> Self {
        if self.0.len() == Self::EMPTY_TREE_SHA256.len() {
            Self::new(Self::EMPTY_TREE_SHA256)
        } else {
            Self::new(Self::EMPTY_TREE_SHA1)
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
