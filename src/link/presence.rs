//! The lock on the state folder itself, by which a supervisor shows that it is there.
//!
//! No file in the folder has to last for this to hold, so it tells of a supervisor whose socket is
//! missing, and keeps a second one out meanwhile.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// Locks a state folder for as long as the file is open. Returns `None` if a supervisor has it.
pub fn hold_folder(state: &Path) -> io::Result<Option<File>> {
    let folder = File::open(state)?;

    // A command that only looks holds the lock too, for a moment.
    while let Err(TryLockError::WouldBlock) = folder.try_lock() {
        if is_folder_held(state) {
            return Ok(None);
        }

        std::thread::yield_now();
    }

    Ok(Some(folder))
}

/// Returns whether a supervisor has this state folder.
pub fn is_folder_held(state: &Path) -> bool {
    let Ok(folder) = File::open(state) else {
        return false;
    };

    matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock))
}
