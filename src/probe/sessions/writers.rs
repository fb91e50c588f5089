//! Which processes have sessions open.
//!
//! Claude Code and Codex each keep a list. Gemini CLI and Pi do not, so there it is inferred.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::place::SessionPlace;
use super::registry::open_sessions;
use crate::model::SessionId;
use crate::os::{self, Neighbour};
use crate::protocol::SessionStore;

/// The words after which a command line names a session to open.
const OPENING_WORDS: [&str; 4] = ["--resume", "-r", "--session", "resume"];

/// A program that is started on a session has read its log within this.
const OPENING_TIME: Duration = Duration::from_secs(30);

/// Returns a process that has the session open. `ours_until` is when we last had it.
pub fn writer_of(place: &SessionPlace, session: &SessionId, ours_until: SystemTime) -> Option<u32> {
    let listed = open_sessions(place.store, &place.home);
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
