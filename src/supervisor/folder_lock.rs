//! The locks by which one supervisor has a state folder.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::link;
use crate::os::{self, FileId};

/// Every release locks this file, so it is what keeps out an older one.
const LOCK_FILE: &str = "lock";

/// Keeps other supervisors out of a state folder, until it is dropped.
pub struct FolderLock {
    state: PathBuf,
    folder: File,
    lock_file: File,
}

/// Whose the folder is, after its lock file had gone.
#[derive(PartialEq)]
pub enum Renewal {
    StillOurs,
    /// A supervisor of an older release was quicker.
    Taken,
}

impl FolderLock {
    /// Makes the folder if need be, and takes it. Returns `None` if another supervisor has it.
    pub fn take(state: &Path) -> io::Result<Option<Self>> {
        os::private_dir(state)?;

        let Some(folder) = link::hold_folder(state)? else {
            return Ok(None);
        };
        let Some(lock_file) = os::try_lock(&state.join(LOCK_FILE))? else {
            return Ok(None);
        };

        Ok(Some(Self {
            state: state.to_owned(),
            folder,
            lock_file,
        }))
    }

    /// Returns whether the folder that was taken is still at its path.
    pub fn is_folder_in_place(&self) -> bool {
        FileId::is_at(&self.folder, &self.state)
    }

    pub fn is_file_in_place(&self) -> bool {
        FileId::is_at(&self.lock_file, &self.state.join(LOCK_FILE))
    }

    /// Locks a new file, if ours has gone.
    pub fn renew_file(&mut self) -> Renewal {
        if self.is_file_in_place() {
            return Renewal::StillOurs;
        }

        match os::try_lock(&self.state.join(LOCK_FILE)) {
            Ok(Some(lock_file)) => self.lock_file = lock_file,
            Ok(None) => return Renewal::Taken,
            Err(error) => tracing::warn!(%error, "the lock file cannot be made again"),
        }

        Renewal::StillOurs
    }
}
