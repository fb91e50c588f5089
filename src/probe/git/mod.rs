//! Reads repositories through the `git` program, and writes nothing into them.

#![allow(dead_code, unused_imports)]

mod diff_output;
mod differ;
mod history;
mod live;
mod past;
mod patch;
mod program;
#[cfg(test)]
pub mod scratch;
#[cfg(test)]
mod tests;

pub use differ::patch_between;
pub use history::{CommitLog, Patches};
pub use live::{
    AgentState, DiffForm, DiffRange, DiffSection, KeptChanges, LatestRun, LookContext,
    Repositories, diffstat, preview_changes,
};
pub use past::past_commits;
pub use patch::{BlobId, ChangedText, Commit, FileChangeKind, FilePatch, ObjectId, Patch};
pub use program::{Git, GitError};
