//! Where an agent's program keeps its sessions.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::log::SessionLog;
use super::writers;
use crate::config::Task;
use crate::model::{Environment, SessionId, limits};
use crate::protocol::{self, SessionStore};

/// Codex's logs lie deepest, under a year, a month and a day.
const DEEPEST_FOLDER: usize = 3;

/// Gemini CLI puts only this much of an id in a file's name.
const GEMINI_ID_LENGTH: usize = 8;

/// The files of one agent's program.
pub struct SessionPlace {
    pub(super) store: SessionStore,
    /// The program's name.
    pub(super) program: &'static str,
    /// Its own folder, such as ~/.claude.
    pub(super) home: PathBuf,
    /// The folder under which its logs are.
    logs: PathBuf,
    /// Where the agent works.
    pub(super) cwd: PathBuf,
}

impl SessionPlace {
    /// Returns the place of a task that runs in `env`, if we know its program.
    pub fn of(task: &Task, env: &Environment) -> Option<Self> {
        let spec = protocol::spec(task.protocol);
        let store = spec.known_program()?.store;
        let cwd = &task.settings.cwd;

        let variable = |name: &str| {
            let value = env.get(name).filter(|value| !value.is_empty());

            value.map(|value| cwd.join(value))
        };
        let option = |name: &str| task.stock_option(name).map(|value| cwd.join(value));
        let in_home = |folder: &str| Some(variable("HOME")?.join(folder));

        let home = match store {
            SessionStore::Claude => variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))?,
            SessionStore::Codex => variable("CODEX_HOME").or_else(|| in_home(".codex"))?,
            SessionStore::Gemini => variable("GEMINI_CLI_HOME")
                .or_else(|| variable("HOME"))?
                .join(".gemini"),
            SessionStore::Pi => option("--agent-dir")
                .or_else(|| variable("PI_CODING_AGENT_DIR"))
                .or_else(|| in_home(".pi/agent"))?,
        };

        let logs = match store {
            SessionStore::Claude => home.join("projects"),
            SessionStore::Codex => home.join("sessions"),
            SessionStore::Gemini => home.join("tmp"),
            SessionStore::Pi => option("--session-dir")
                .or_else(|| variable("PI_CODING_AGENT_SESSION_DIR"))
                .unwrap_or_else(|| home.join("sessions")),
        };

        Some(Self {
            store,
            program: spec.stock_command()?.program(),
            home,
            logs,
            cwd: fs::canonicalize(cwd).unwrap_or_else(|_| cwd.clone()),
        })
    }

    /// Returns a process that has the session open. `ours_until` is when we last had it.
    pub fn writer_of(&self, session: &SessionId, ours_until: SystemTime) -> Option<u32> {
        writers::writer_of(self, session, ours_until)
    }

    /// Finds a session's log. Of several, it is the one that was last written.
    pub(super) fn log_of(&self, session: &SessionId) -> Option<SessionLog> {
        let id = match self.store {
            SessionStore::Gemini => session.get(..GEMINI_ID_LENGTH)?,
            SessionStore::Claude | SessionStore::Codex | SessionStore::Pi => session,
        };
        let ending = format!("{id}.jsonl");

        let mut files = Vec::new();
        let mut room = limits::SESSION_FILES;
        list_files(&self.logs, DEEPEST_FOLDER, &mut room, &mut files);

        files
            .into_iter()
            .filter(|path| path.to_string_lossy().ends_with(&ending))
            .filter_map(|path| SessionLog::at(path, self.store))
            .max_by_key(SessionLog::written_at)
    }
}

/// Lists the files in a folder and `depth` folders down, until `room` entries have been seen.
fn list_files(folder: &Path, depth: usize, room: &mut usize, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if *room == 0 {
            return;
        }
        *room -= 1;

        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.push(entry.path());
        } else if depth > 0 {
            list_files(&entry.path(), depth - 1, room, files);
        }
    }
}
