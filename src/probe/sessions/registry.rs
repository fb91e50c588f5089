//! The lists that Claude Code and Codex keep of the sessions that are open.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::model::{SessionId, TerminalState, limits};
use crate::os;
use crate::probe::whole_file;
use crate::protocol::SessionStore;

/// A session that a live process has open.
#[derive(Clone, PartialEq)]
pub struct OpenSession {
    pub pid: u32,
    pub session: SessionId,
    pub cwd: Option<String>,
    pub state: TerminalState,
}

/// The file that a Claude Code process keeps of itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaudeProcess {
    pid: u32,
    session_id: SessionId,
    proc_start: Option<String>,
    cwd: Option<String>,
    status: Option<String>,
    waiting_for: Option<String>,
}

/// Returns where the program with this `home` keeps its list, if it has one that can be read here.
pub fn registry_folder(store: SessionStore, home: &Path) -> Option<PathBuf> {
    match store {
        SessionStore::Claude => Some(home.join("sessions")),
        // Only /proc says who holds a lock.
        SessionStore::Codex if cfg!(target_os = "linux") => Some(home.join("thread-writer-locks")),
        SessionStore::Codex | SessionStore::Gemini | SessionStore::Pi => None,
    }
}

/// Returns the sessions that the program's own list says are open. The keys beside it are not read.
pub fn open_sessions(store: SessionStore, home: &Path) -> Vec<OpenSession> {
    let Some(folder) = registry_folder(store, home) else {
        return Vec::new();
    };

    match store {
        SessionStore::Claude => files_in(&folder, "json")
            .filter_map(|path| open_in_claude(&path))
            .collect(),
        SessionStore::Codex => files_in(&folder, "lock")
            .filter_map(|path| open_in_codex(&path))
            .collect(),
        SessionStore::Gemini | SessionStore::Pi => Vec::new(),
    }
}

fn files_in(folder: &Path, extension: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();

    entries
        .take(limits::SESSION_FILES)
        .map(|entry| entry.path())
        .filter(move |path| path.extension().is_some_and(|it| it == extension))
}

/// A process that was killed leaves its file behind, and its id may since have gone to another.
fn open_in_claude(path: &Path) -> Option<OpenSession> {
    let process: ClaudeProcess = serde_json::from_str(&whole_file::read(path).ok()?).ok()?;

    let is_another = match (process.proc_start, os::start_ticks(process.pid)) {
        (Some(written), Some(seen)) => written != seen.to_string(),
        (None, _) | (_, None) => false,
    };
    if is_another || !os::is_alive(process.pid) || process.session_id.len() > limits::NAME {
        return None;
    }

    let subject = process.waiting_for.filter(|it| it.len() <= limits::NAME);
    let state = match process.status.as_deref() {
        Some("busy") => TerminalState::Busy,
        Some("idle") => TerminalState::Idle,
        Some("waiting") if subject.as_deref() == Some("dialog open") => TerminalState::InMenu,
        Some("waiting") => TerminalState::Waiting(subject),
        _ => TerminalState::Untold,
    };

    Some(OpenSession {
        pid: process.pid,
        session: process.session_id,
        cwd: process.cwd.filter(|it| it.len() <= limits::ADDRESS),
        state,
    })
}

fn open_in_codex(lock: &Path) -> Option<OpenSession> {
    Some(OpenSession {
        pid: os::lock_holder(lock)?,
        session: lock.file_stem()?.to_str()?.into(),
        cwd: None,
        state: TerminalState::Untold,
    })
}
