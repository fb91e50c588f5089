//! Finds the files under a folder that, by their names, may be logs of sessions.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::model::limits;
use crate::os::FileId;

/// How a log's records are laid out in its file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LogLayout {
    Lines,
    CompressedLines,
    /// One JSON object with an array of `messages`, as older versions of Gemini CLI write.
    Document,
}

impl LogLayout {
    /// Returns the layout of a file with this name, if it is named as a log is.
    pub(super) fn named(name: &OsStr) -> Option<Self> {
        let name = name.as_encoded_bytes();

        if name.ends_with(b".jsonl") {
            Some(Self::Lines)
        } else if name.ends_with(b".jsonl.zst") {
            Some(Self::CompressedLines)
        } else if name.starts_with(b"session-") && name.ends_with(b".json") {
            Some(Self::Document)
        } else {
            None
        }
    }
}

/// What was found under a folder.
#[derive(Debug, Default)]
pub struct LogListing {
    /// In the order of their paths' bytes. One may turn out to be no regular file.
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed, or not to their end.
    pub unlisted: Vec<(PathBuf, io::Error)>,
}

impl LogListing {
    pub(super) fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.unlisted.extend(other.unlisted);
    }
}

/// Lists the logs under a folder. Links are followed, but no folder is entered twice. A folder that
/// does not exist has none.
pub fn list_logs(folder: &Path) -> LogListing {
    let mut search = LogSearch {
        found: LogListing::default(),
        entered: HashSet::new(),
        room: limits::SESSION_FILES,
    };
    search.enter(folder, 0);

    let mut listing = search.found;
    listing
        .files
        .sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));

    listing
}

struct LogSearch {
    found: LogListing,
    entered: HashSet<FileId>,
    /// How many more files and folders may be looked at.
    room: usize,
}

impl LogSearch {
    fn enter(&mut self, folder: &Path, depth: usize) {
        if let Err(error) = self.list(folder, depth)
            && error.kind() != ErrorKind::NotFound
        {
            self.found.unlisted.push((folder.to_owned(), error));
        }
    }

    fn list(&mut self, folder: &Path, depth: usize) -> io::Result<()> {
        if !self.entered.insert(FileId::from(&folder.metadata()?)) {
            return Ok(());
        }

        if depth > limits::SESSION_FOLDER_DEPTH {
            return Err(io::Error::other("it lies too many folders down"));
        }

        for entry in fs::read_dir(folder)? {
            let entry = entry?;

            if self.room == 0 {
                return Err(io::Error::other("there are too many files to search"));
            }
            self.room -= 1;

            if leads_to_folder(&entry) {
                self.enter(&entry.path(), depth + 1);
            } else if LogLayout::named(&entry.file_name()).is_some() {
                self.found.files.push(entry.path());
            }
        }

        Ok(())
    }
}

fn leads_to_folder(entry: &DirEntry) -> bool {
    match entry.file_type() {
        Ok(kind) if kind.is_symlink() => entry.path().is_dir(),
        Ok(kind) => kind.is_dir(),
        Err(_) => false,
    }
}
