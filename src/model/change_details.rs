//! What a reader wants to know of a change to a repository.

use serde::{Deserialize, Serialize};

use super::visitor::TextVisitor;

/// The commits and lines of one change. Logs of format 1 and 2 have none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeDetails {
    /// The latest of the new commits, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_commits: Vec<CommitNote>,
    /// A line that was counted while uncommitted is not counted again when it is committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines_added: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines_removed: Option<u64>,
}

impl ChangeDetails {
    pub fn masked(mut self, masker: &dyn TextVisitor) -> Self {
        for commit in &mut self.new_commits {
            masker.text(&mut commit.subject);
        }

        self
    }
}

/// A commit, as `git log --oneline` shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitNote {
    pub id: String,
    pub subject: String,
}

/// One file's row of a diffstat. A binary or huge file has no lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileStat {
    pub path: String,
    pub added: u64,
    pub removed: u64,
}
