//! Reads repositories through the `git` program, and writes nothing into them.

mod branch;
mod commit_count;
mod diff_output;
mod differ;
#[cfg(test)]
mod fuzz;
mod history;
mod live;
mod past;
mod patch;
mod program;
#[cfg(test)]
pub mod scratch;
#[cfg(test)]
mod tests;

pub use branch::branch_in;
pub use commit_count::commits_since;
pub use history::CommitLog;
pub use live::{
    AgentState, DiffForm, DiffRange, DiffSection, KeptChanges, LatestRun, LookContext,
    Repositories, diffstat, preview_changes, root_around,
};
pub use past::past_commits;
pub use patch::{ChangedText, FileChangeKind, FilePatch, Patch};
pub use program::{Git, GitError};
