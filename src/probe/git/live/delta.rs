//! How files differ between two trees, by the names of their contents.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::probe::git::diff_output::{SUBMODULE_MODE, read_field};
use crate::probe::git::patch::{BlobId, ObjectId};
use crate::probe::git::program::{Git, GitError};

/// More than any system lets a path be.
pub const LONGEST_RECORD: usize = 16 << 10;

pub const FILE_MODE: &str = "100644";
const ABSENT_MODE: &str = "000000";

/// A file as one tree has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileVersion {
    pub mode: String,
    pub blob: BlobId,
}

/// A file that was added, changed or deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileDelta {
    /// From the checkout's root.
    pub path: String,
    pub old: Option<FileVersion>,
    pub new: Option<FileVersion>,
}

impl FileDelta {
    pub fn new_blob(&self) -> Option<&BlobId> {
        Some(&self.new.as_ref()?.blob)
    }

    pub fn versions(&self) -> impl Iterator<Item = &FileVersion> {
        self.old.iter().chain(&self.new)
    }

    pub fn is_submodule(&self) -> bool {
        self.versions()
            .any(|version| version.mode == SUBMODULE_MODE)
    }
}

/// Lists the files under `prefix` that differ between two trees or commits. It reads no file's content.
pub fn deltas_between(
    git: &Git,
    old: &ObjectId,
    new: &ObjectId,
    prefix: &str,
) -> Result<Vec<FileDelta>, GitError> {
    if old == new {
        return Ok(Vec::new());
    }

    let pathspec = format!(":(top,literal){prefix}");
    let options = ["diff-tree", "-r", "--raw", "-z", "--no-renames"];
    let operands = [old.as_str(), new.as_str(), "--", &pathspec];
    let mut output = git.stream(&[&options[..], &operands].concat(), Vec::new())?;

    let mut deltas = Vec::new();
    let mut heading = Vec::new();
    let mut path = Vec::new();

    while read_field(&mut output, 0, LONGEST_RECORD, &mut heading)? {
        read_field(&mut output, 0, LONGEST_RECORD, &mut path)?;
        deltas.extend(parse(&String::from_utf8_lossy(&heading), &path));
    }

    output.finish()?;
    Ok(deltas)
}

/// Parses `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`.
pub(super) fn parse(heading: &str, path: &[u8]) -> Option<FileDelta> {
    let mut words = heading.strip_prefix(':')?.split(' ');
    let old_mode = words.next()?;
    let new_mode = words.next()?;

    Some(FileDelta {
        path: String::from_utf8_lossy(path).into_owned(),
        old: version(old_mode, words.next()?),
        new: version(new_mode, words.next()?),
    })
}

fn version(mode: &str, id: &str) -> Option<FileVersion> {
    if mode == ABSENT_MODE {
        return None;
    }

    Some(FileVersion {
        mode: mode.to_owned(),
        blob: ObjectId::new(id),
    })
}

/// Puts first the files whose top folder has the fewest. Where a bound cuts the list, it then cuts a flood of
/// generated files, and not the work beside it.
pub fn sort_least_crowded_first<T>(files: &mut [T], path_of: impl Fn(&T) -> &[u8]) {
    let mut counts: HashMap<Vec<u8>, usize> = HashMap::new();

    for file in &*files {
        let folder = top_folder(path_of(file));
        *counts.entry(folder.to_vec()).or_default() += 1;
    }

    files.sort_by_cached_key(|file| counts.get(top_folder(path_of(file))).copied());
}

fn top_folder(path: &[u8]) -> &[u8] {
    &path[..memchr::memchr(b'/', path).unwrap_or(0)]
}
