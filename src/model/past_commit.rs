//! What was committed before dogwatch began to look.

use super::aliases::Time;

/// One first-parent commit, as the `commits` and `files changed` metrics count it.
#[derive(Clone, Debug, PartialEq)]
pub struct PastCommit {
    pub at: Time,
    /// It, and those that it merged.
    pub commits: u64,
    pub files: u64,
}
