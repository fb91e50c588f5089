//! Whether the files that a connection has open are still the ones in the state folder.
//!
//! SQLite goes on writing to a file that was removed, and calls that a commit.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::files::{STORE_FILE, SUFFIXES};
use crate::os::FileId;

/// The store's files, as a connection found them.
pub struct Placement {
    database: FoundFile,
    all: [FoundFile; SUFFIXES.len()],
    /// The longest that the database has been seen to be. We never shorten it.
    length: Cell<u64>,
}

struct FoundFile {
    path: PathBuf,
    id: Option<FileId>,
}

impl Placement {
    /// Notes the files of a folder's store, which has just been opened.
    pub fn note(folder: &Path) -> Self {
        let find = |suffix| FoundFile::note(folder.join(format!("{STORE_FILE}{suffix}")));

        Self {
            database: find(""),
            all: SUFFIXES.map(find),
            length: Cell::default(),
        }
    }

    /// Returns whether every file is where it was, and the database has not been cut short.
    pub fn is_whole(&self) -> bool {
        let length = self.database.path.metadata().map_or(0, |it| it.len());
        self.length.set(self.length.get().max(length));

        length == self.length.get() && self.all.iter().all(FoundFile::is_in_place)
    }

    /// Returns whether another database stands where this one did.
    pub fn is_replaced(&self) -> bool {
        self.database.path.exists() && !self.database.is_in_place()
    }

    /// Returns whether any file has another in its place, so that what is written now goes elsewhere.
    pub fn is_superseded(&self) -> bool {
        let has_successor = |file: &FoundFile| file.path.exists() && !file.is_in_place();

        self.all.iter().any(has_successor)
    }
}

impl FoundFile {
    fn note(path: PathBuf) -> Self {
        let id = FileId::at(&path);

        Self { path, id }
    }

    fn is_in_place(&self) -> bool {
        FileId::at(&self.path) == self.id
    }
}
