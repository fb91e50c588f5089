//! How many commits a folder has had.

use std::path::Path;

use super::live::root_around;
use super::program::{Git, GitError};
use crate::model::Time;

/// Counts the commits of the current branch since a time. In a subfolder, only those that changed it
/// count. A folder that is gone, or is in no repository, gives `None`.
pub fn commits_since(folder: &Path, since: Time) -> Result<Option<u64>, GitError> {
    // A relative path was relative to somewhere else.
    if !folder.is_absolute() || !folder.is_dir() {
        return Ok(None);
    }

    let Some(root) = root_around(folder) else {
        return Ok(None);
    };

    let oldest = format!("--max-age={}", since.timestamp().max(0));

    // A branch that has no commits yet is missing.
    let mut arguments = vec![
        "rev-list",
        "--count",
        "--ignore-missing",
        &oldest,
        "HEAD",
        "--",
    ];
    if folder.canonicalize()? != root {
        arguments.push(".");
    }

    Ok(Git::in_folder(folder).text(&arguments)?.parse().ok())
}
