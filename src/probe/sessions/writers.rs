//! Which processes have sessions open.
//!
//! Claude Code and Codex each keep a list. Gemini CLI and Pi do not, so there it is inferred.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use super::place::SessionPlace;
use crate::model::{SessionId, limits};
use crate::os::{self, Neighbour};
use crate::probe::whole_file;
use crate::protocol::SessionStore;

/// The words after which a command line names a session to open.
const OPENING_WORDS: [&str; 4] = ["--resume", "-r", "--session", "resume"];

/// A program that is started on a session has read its log within this.
const OPENING_TIME: Duration = Duration::from_secs(30);

/// A session that a live process has open.
pub struct OpenSession {
    pub pid: u32,
    pub session: SessionId,
}

/// The file that a Claude Code process keeps of itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaudeProcess {
    pid: u32,
    session_id: SessionId,
    proc_start: Option<String>,
}

/// Returns a process that has the session open. `ours_until` is when we last had it.
pub fn writer_of(place: &SessionPlace, session: &SessionId, ours_until: SystemTime) -> Option<u32> {
    let listed = open_sessions(place);
    if let Some(open) = listed.iter().find(|open| open.session == *session) {
        return Some(open.pid);
    }

    // A process that is listed may have left the session that it was started on.
    let mut others = os::neighbours();
    others.retain(|other| {
        runs_program(other, place.program) && listed.iter().all(|open| open.pid != other.pid)
    });

    let writer = others.iter().find(|other| {
        was_started_on(other, session) || is_pi_at_log(other, place, session, ours_until)
    });

    writer.map(|other| other.pid)
}

/// Returns the sessions that the program's own list says are open.
pub fn open_sessions(place: &SessionPlace) -> Vec<OpenSession> {
    match place.store {
        SessionStore::Claude => files_in(&place.home.join("sessions"), "json")
            .filter_map(|path| open_in_claude(&path))
            .collect(),
        SessionStore::Codex => files_in(&place.home.join("thread-writer-locks"), "lock")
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
    if is_another || !os::is_alive(process.pid) {
        return None;
    }

    Some(OpenSession {
        pid: process.pid,
        session: process.session_id,
    })
}

fn open_in_codex(lock: &Path) -> Option<OpenSession> {
    Some(OpenSession {
        pid: os::lock_holder(lock)?,
        session: lock.file_stem()?.to_str()?.into(),
    })
}

/// Whether it is the program, or an interpreter that runs the program.
fn runs_program(process: &Neighbour, program: &str) -> bool {
    let words = process.arguments.iter();
    let mut names = words.filter(|word| !word.starts_with('-')).take(2);

    names.any(|name| Path::new(name).file_stem().is_some_and(|it| it == program))
}

fn was_started_on(process: &Neighbour, session: &SessionId) -> bool {
    let words = process
        .arguments
        .iter()
        .flat_map(|word| word.splitn(2, '='));
    let words: Vec<&str> = words.collect();

    words
        .windows(2)
        .any(|pair| OPENING_WORDS.contains(&pair[0]) && pair[1] == session.as_str())
}

/// Pi overwrites its command line. So this is whether it started in the session's folder after we had
/// let go, and the log was read as it did or has been written since.
fn is_pi_at_log(
    process: &Neighbour,
    place: &SessionPlace,
    session: &SessionId,
    ours_until: SystemTime,
) -> bool {
    if place.store != SessionStore::Pi || process.cwd().as_ref() != Some(&place.cwd) {
        return false;
    }

    let (Some(started_at), Some(log)) = (process.started_at(), place.log_of(session)) else {
        return false;
    };

    let was_read_at_start = (started_at..started_at + OPENING_TIME).contains(&log.read_at());

    started_at > ours_until && (was_read_at_start || log.written_at() > started_at)
}
