//! Where an agent's program keeps its sessions.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use super::folders::{ProgramFolders, path_in};
use super::listing::list_logs;
use super::log::SessionLog;
use super::writers;
use crate::config::Task;
use crate::model::{Environment, SessionId};
use crate::protocol::{self, SessionStore};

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
            let option = overriding_option(name).and_then(|option| task.stock_option(option));
            let path = option.map(PathBuf::from).or_else(|| path_in(env, name));

            path.map(|path| cwd.join(path))
        };
        let ProgramFolders { home, logs, .. } = ProgramFolders::of(store, variable)?;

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
        let id = self.store.id_in_file_name(session);
        let ending = format!("{id}.jsonl");

        list_logs(&self.logs)
            .files
            .into_iter()
            .filter(|path| path.to_string_lossy().ends_with(&ending))
            .filter_map(|path| SessionLog::at(path, self.store))
            .max_by_key(SessionLog::written_at)
    }
}

/// Returns the option that takes the place of a variable.
fn overriding_option(variable: &str) -> Option<&'static str> {
    match variable {
        "PI_CODING_AGENT_DIR" => Some("--agent-dir"),
        "PI_CODING_AGENT_SESSION_DIR" => Some("--session-dir"),
        _ => None,
    }
}
