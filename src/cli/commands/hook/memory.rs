//! The file in which one call of the hook leaves its sessions for the next.
//!
//! The hook keeps them, and not the supervisor, so that it also works with an older one.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::sessions::HookSessions;
use crate::{link, os};

/// What a change returned, and whether the next call will see it.
pub struct Updated<T> {
    pub value: T,
    pub stored: io::Result<()>,
}

/// Changes the sessions, with every other call kept out. If they cannot be read there are none.
pub fn update<T>(state: &Path, change: impl FnOnce(&mut HookSessions) -> T) -> Updated<T> {
    let mut file = os::lock(&link::hook_sessions_path(state));

    let mut bytes = Vec::new();
    if let Ok(file) = &mut file {
        let _ = file.read_to_end(&mut bytes);
    }

    let mut sessions = serde_json::from_slice(&bytes).unwrap_or_default();
    let value = change(&mut sessions);

    Updated {
        value,
        stored: file.and_then(|file| write(&file, &sessions)),
    }
}

/// Writes in place, since the lock is on this very file.
fn write(file: &File, sessions: &HookSessions) -> io::Result<()> {
    let bytes = serde_json::to_vec(sessions)?;

    file.write_all_at(&bytes, 0)?;
    file.set_len(bytes.len() as u64)
}
