//! The processes of the sessions that have called the hook.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::model::limits;
use crate::os;

/// As much of the hook's file as others need.
#[derive(Deserialize)]
struct HookedSessions {
    sessions: Vec<HookedProcess>,
}

#[derive(Deserialize)]
struct HookedProcess {
    pid: Option<u32>,
}

/// Returns the file in which the hook keeps its sessions.
pub fn hook_sessions_path(state: &Path) -> PathBuf {
    state.join("hook-sessions.json")
}

/// Returns the process of each session in that file. If it cannot be read, there are none.
pub fn hooked_processes(state: &Path) -> Vec<u32> {
    let bytes = os::read_regular(&hook_sessions_path(state), limits::CONFIG_FILE);
    let hooked = bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));

    match hooked {
        Ok(HookedSessions { sessions }) => sessions.iter().filter_map(|it| it.pid).collect(),
        Err(_) => Vec::new(),
    }
}
