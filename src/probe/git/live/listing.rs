//! Lists the files that `git add -A` would take, with those of submodules and nested repositories.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::checkout::is_root;
use super::delta::LONGEST_RECORD;
use super::error::LookError;
use crate::probe::git::diff_output::{SUBMODULE_MODE, read_field};
use crate::probe::git::program::{Git, GitError};

const MOST_FILES: usize = 500_000;
const MOST_NESTED: usize = 32;

/// A path from a checkout's root, which need not be UTF-8.
pub type RawPath = Vec<u8>;

/// The part of one checkout that counts.
pub struct CountedFolder<'a> {
    root: &'a Path,
    prefix: &'a str,
    /// Each from the root, and ending in a slash unless it is the root.
    left_out: Vec<RawPath>,
}

impl<'a> CountedFolder<'a> {
    /// Returns the files under `prefix`, less those in the `left_out` folders.
    pub fn new(
        root: &'a Path,
        prefix: &'a str,
        left_out: impl Iterator<Item = &'a PathBuf>,
    ) -> Self {
        let inside = left_out.flat_map(|folder| folder.strip_prefix(root));
        let with_slashes = inside.map(|folder| folder.join("").into_os_string().into_vec());

        Self {
            root,
            prefix,
            left_out: with_slashes.collect(),
        }
    }

    pub fn leaves_out(&self, path: &[u8]) -> bool {
        self.left_out.iter().any(|folder| path.starts_with(folder))
    }

    pub fn list(&self) -> Result<HashSet<RawPath>, LookError> {
        let mut files = HashSet::new();
        let mut nested = self.list_repository(b"", self.prefix, &mut files)?;

        for _ in 0..MOST_NESTED {
            let Some(folder) = nested.pop() else {
                break;
            };

            match self.list_repository(&folder, "", &mut files) {
                Ok(deeper) => nested.extend(deeper),
                // One that git refuses, such as another user's, is no reason to miss the rest.
                Err(LookError::Git(GitError::Failed(_))) => {}
                Err(error) => return Err(error),
            }
        }

        Ok(files)
    }

    /// Adds the files of the repository at `folder`, and returns the folders of those nested in it.
    fn list_repository(
        &self,
        folder: &[u8],
        prefix: &str,
        files: &mut HashSet<RawPath>,
    ) -> Result<Vec<RawPath>, LookError> {
        let arguments = [
            "ls-files",
            "-z",
            "-t",
            "--stage",
            "--others",
            "--exclude-standard",
            "--",
            &format!(":(top,literal){prefix}"),
        ];
        let mut output = Git::in_folder(self.full_path(folder)).stream(&arguments, Vec::new())?;

        let mut nested = Vec::new();
        let mut record = Vec::new();

        while read_field(&mut output, 0, LONGEST_RECORD, &mut record).map_err(GitError::from)? {
            let path = [folder, &path_in(&record)].concat();

            if self.leaves_out(&path) {
                continue;
            }

            if !path.ends_with(b"/") {
                files.insert(path);
            } else if is_root(&self.full_path(&path)) {
                nested.push(path);
            }

            if files.len() > MOST_FILES {
                return Err(LookError::TooManyFiles(MOST_FILES));
            }
        }

        output.finish()?;
        Ok(nested)
    }

    pub fn full_path(&self, path: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(path))
    }
}

/// Returns the path in `? PATH` or in `TAG MODE ID STAGE\tPATH`. That of a repository ends in a slash.
pub(super) fn path_in(record: &[u8]) -> RawPath {
    if let Some(untracked) = record.strip_prefix(b"? ") {
        return untracked.to_vec();
    }

    let start = memchr::memchr(b'\t', record).map_or(0, |tab| tab + 1);
    let mut path = record[start..].to_vec();

    if record.split(|&byte| byte == b' ').nth(1) == Some(SUBMODULE_MODE.as_bytes()) {
        path.push(b'/');
    }

    path
}
