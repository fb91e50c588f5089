//! Files that git filters on their way to the disk, and that so differ from what is committed.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use crate::probe::git::program::{Git, GitError};

/// Each file's answer is its path, the attribute's name and its value.
const FIELDS_PER_ANSWER: usize = 3;

/// Returns those of a checkout's `paths` that have a filter, and that are no newer than its index. No filter is run.
pub fn untouched_since_checkout<'a>(
    root: &Path,
    paths: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>, GitError> {
    let input: String = paths.map(|path| format!("{path}\0")).collect();
    if input.is_empty() {
        return Ok(HashSet::new());
    }

    let git = Git::in_folder(root);
    let index = git.text(&["rev-parse", "--git-path", "index"])?;
    let checked_out_at = modified_at(&root.join(index));

    let output = git.output_given(&["check-attr", "-z", "--stdin", "filter"], input.into())?;
    let output = String::from_utf8_lossy(&output);
    let fields = Vec::from_iter(output.split('\0'));

    let mut untouched = HashSet::new();
    for [path, _name, filter] in fields.as_chunks::<FIELDS_PER_ANSWER>().0 {
        let has_filter = !matches!(*filter, "unspecified" | "unset");
        let written_at = modified_at(&root.join(path));

        if has_filter && written_at.is_some() && written_at <= checked_out_at {
            untouched.insert((*path).to_owned());
        }
    }

    Ok(untouched)
}

fn modified_at(path: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(path).ok()?.modified().ok()
}
