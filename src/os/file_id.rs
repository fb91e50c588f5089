//! Telling whether a path still leads to the file that it once did.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// What a file is known by, whatever its name. No other file gets it while this one is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    /// Returns the id of what a path leads to, or `None` if that is nothing.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// Returns whether a path leads to this open file.
    pub fn is_at(file: &File, path: &Path) -> bool {
        let own = file.metadata().ok().as_ref().map(Self::from);

        own == Self::at(path)
    }
}

impl From<&Metadata> for FileId {
    fn from(metadata: &Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}
