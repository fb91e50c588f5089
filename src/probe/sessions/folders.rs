//! Where each agent program keeps its files.

use std::iter;
use std::path::{Path, PathBuf};

use super::listing::{LogListing, list_logs};
use crate::model::{Environment, limits};
use crate::os;
use crate::protocol::SessionStore;

/// The folder, in each of Gemini CLI's projects, that has the logs. Its other files are not sessions.
const GEMINI_CHATS: &str = "chats";

const FOLDER_VARIABLES: &[&str] = &[
    "HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
];

/// The folders of one program. They need not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct ProgramFolders {
    pub store: SessionStore,
    /// Its own folder, such as ~/.claude.
    pub home: PathBuf,
    /// The folder under which its logs are.
    pub logs: PathBuf,
    /// The folder to which it moves the logs of sessions that are put away.
    pub archived_logs: Option<PathBuf>,
}

impl ProgramFolders {
    /// Returns the folders of every program, as it would find them in `env`.
    pub fn all(env: &Environment) -> Vec<Self> {
        let variable = |name: &str| path_in(env, name);

        SessionStore::ALL
            .iter()
            .filter_map(|store| Self::of(*store, variable))
            .collect()
    }

    /// Returns those of `env`'s variables that say where the folders are, each as a whole path.
    pub fn variables_in(env: &Environment) -> Environment {
        let whole_path = |name: &&str| {
            let path = std::path::absolute(path_in(env, name)?).ok()?;

            Some((name.to_string(), path.to_str()?.to_owned()))
        };

        FOLDER_VARIABLES.iter().filter_map(whole_path).collect()
    }

    /// Returns one program's folders, given the path that each variable names.
    pub(super) fn of(
        store: SessionStore,
        variable: impl Fn(&str) -> Option<PathBuf>,
    ) -> Option<Self> {
        let in_home = |folder: &str| Some(variable("HOME")?.join(folder));

        let home = match store {
            SessionStore::Claude => variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))?,
            SessionStore::Codex => variable("CODEX_HOME").or_else(|| in_home(".codex"))?,
            SessionStore::Gemini => variable("GEMINI_CLI_HOME")
                .or_else(|| variable("HOME"))?
                .join(".gemini"),
            SessionStore::Pi => variable("PI_CODING_AGENT_DIR").or_else(|| in_home(".pi/agent"))?,
        };

        let logs = match store {
            SessionStore::Claude => home.join("projects"),
            SessionStore::Codex => home.join("sessions"),
            SessionStore::Gemini => home.join("tmp"),
            SessionStore::Pi => {
                variable("PI_CODING_AGENT_SESSION_DIR").unwrap_or_else(|| home.join("sessions"))
            }
        };

        let archived_logs = match store {
            SessionStore::Codex => Some(home.join("archived_sessions")),
            SessionStore::Claude | SessionStore::Gemini | SessionStore::Pi => None,
        };

        Some(Self {
            store,
            home,
            logs,
            archived_logs,
        })
    }

    /// Returns every folder under which it keeps logs.
    pub fn log_folders(&self) -> impl Iterator<Item = &PathBuf> {
        iter::once(&self.logs).chain(&self.archived_logs)
    }

    /// Lists the program's logs, archived ones included.
    pub fn list_logs(&self) -> LogListing {
        let mut listing = LogListing::default();

        for folder in self.log_folders() {
            listing.append(list_logs(folder));
        }

        if self.store == SessionStore::Gemini {
            listing.files.retain(|log| gemini_chats_of(log).is_some());
        }

        listing
    }
}

/// Returns the path that a variable names. One that is empty counts as unset.
pub(super) fn path_in(env: &Environment, name: &str) -> Option<PathBuf> {
    let value = env.get(name).filter(|value| !value.is_empty());

    value.map(PathBuf::from)
}

/// Returns the folder in which the session of a log of Gemini CLI's worked. Older versions do not say.
pub fn gemini_project_of(log: &Path) -> Option<String> {
    let marker = gemini_chats_of(log)?.with_file_name(".project_root");
    let bytes = os::read_regular(&marker, limits::ADDRESS as u64).ok()?;

    let text = String::from_utf8_lossy(&bytes);
    let folder = text.lines().next()?.trim();

    if folder.is_empty() {
        None
    } else {
        Some(folder.to_owned())
    }
}

fn gemini_chats_of(log: &Path) -> Option<&Path> {
    log.ancestors().find(|path| path.ends_with(GEMINI_CHATS))
}
