//! The logs of one program, and which of its sessions are going on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::known_log::KnownLog;
use super::log_file::{LogItem, TranscriptFile};
use super::owner::{LogRole, OwnedLog};
use crate::model::{Liveness, SessionId, Span, TerminalState, Time, limits};
use crate::probe::sessions::listing::LogLayout;
use crate::probe::sessions::registry::{OpenSession, open_sessions, registry_folder};
use crate::probe::sessions::{LogListing, ProgramFolders, list_logs};
use crate::protocol::{ModelReply, ReplyId, SessionStore};

/// A session whose process cannot be seen is taken to have ended once its log has been still this long.
const STILL_FOR_GOOD: Span = Span::minutes(30);

/// A session that is going on.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenSession {
    pub id: SessionId,
    pub liveness: Liveness,
    /// Its folder, if its program's list of processes names one.
    pub cwd: Option<String>,
    /// When its log was last written, if it has one.
    pub written_at: Option<Time>,
}

impl SeenSession {
    /// When it is taken to have ended, if only its log can tell.
    pub fn ends_at(&self) -> Option<Time> {
        match self.liveness {
            Liveness::LastWritten => Some(self.written_at? + STILL_FOR_GOOD),
            Liveness::Open { .. } => None,
        }
    }
}

/// What is known of each log. A log is opened only once it matters whose it is.
pub struct SessionCatalog {
    folders: ProgramFolders,
    logs: BTreeMap<PathBuf, KnownLog>,
    /// What its program's own list said when the sessions were last asked for.
    open: Vec<OpenSession>,
}

impl SessionCatalog {
    pub fn new(folders: ProgramFolders) -> Self {
        Self {
            folders,
            logs: BTreeMap::new(),
            open: Vec::new(),
        }
    }

    pub fn folders(&self) -> &ProgramFolders {
        &self.folders
    }

    /// The folder in which its program lists the sessions that are open.
    pub fn registry(&self) -> Option<PathBuf> {
        registry_folder(self.folders.store, &self.folders.home)
    }

    /// Takes note of the logs at or under a path that has changed. Returns the folders that it could not list.
    pub fn refresh(&mut self, changed: &Path) -> LogListing {
        let path = if self.folders.logs.starts_with(changed) {
            self.folders.logs.clone()
        } else if changed.starts_with(&self.folders.logs) {
            changed.to_owned()
        } else {
            return LogListing::default();
        };

        if path.is_file() {
            self.note(path);
            return LogListing::default();
        }

        let mut listing = list_logs(&path);
        let present: BTreeSet<PathBuf> = listing.files.drain(..).collect();

        self.logs
            .retain(|known, _| !known.starts_with(&path) || present.contains(known));
        for log in present {
            self.note(log);
        }

        listing
    }

    /// Returns the sessions that are going on: by their program's own list, or else by their logs.
    pub fn sessions(&mut self, now: Time) -> Vec<SeenSession> {
        self.open = open_sessions(self.folders.store, &self.folders.home);

        if self.has_registry() {
            self.open_sessions()
        } else {
            self.lately_written_sessions(now)
        }
    }

    /// Whether its program's own list, and the processes in it, are as they were. No log is looked at.
    pub fn has_same_processes(&self) -> bool {
        self.open == open_sessions(self.folders.store, &self.folders.home)
    }

    /// Returns a log that may be of a session that is going on, and is in no format that we know.
    pub fn foreign_log(&self, now: Time) -> Option<&Path> {
        let store = self.folders.store;
        let has_registry = self.has_registry();

        let is_going_on = |path: &Path, log: &KnownLog| {
            if has_registry {
                let mut open = self.open.iter();
                open.any(|it| is_named_after(path, &it.session, store))
            } else {
                log.modified_at() > now - STILL_FOR_GOOD
            }
        };

        let logs = self.logs.iter();
        let mut foreign = logs.filter(|(_, log)| log.is_foreign());

        let (path, _) = foreign.find(|(path, log)| is_going_on(path, log))?;
        Some(path)
    }

    /// Returns a session's own logs, and those of its sub-agents and of theirs.
    pub fn logs_of(&mut self, session: &SessionId) -> Vec<OwnedLog> {
        let mut family = self.logs_named_after(session);
        let Some(began_at) = family.iter().map(|log| log.began_at).min() else {
            return family;
        };

        let mut sub_agents = self.owned_where(|_, log| Some(log.modified_at()) >= began_at);
        sub_agents.retain(|log| log.parent().is_some());

        let mut place = 0;
        while let Some(parent) = family.get(place).map(|log| log.session.clone()) {
            let children = sub_agents.extract_if(.., |log| log.parent() == Some(&parent));

            family.extend(children.cloned());
            place += 1;
        }

        family
    }

    /// Returns the logs from which a session may have copied its history, given its first reply.
    pub fn originals_of(&mut self, log: &OwnedLog, first_reply: &ModelReply) -> Vec<OwnedLog> {
        if let LogRole::Main {
            forked_from: Some(parent),
        } = &log.role
        {
            return self.logs_named_after(parent);
        }
        if log.store != SessionStore::Claude {
            return Vec::new();
        }

        // Claude Code's fork does not name its parent, but has the same first reply in a younger file.
        let may_have_it = |path: &Path, other: &KnownLog| {
            other.modified_at() >= first_reply.at && birth_of(path) < birth_of(&log.path)
        };

        let others = self.owned_where(may_have_it).into_iter();
        others
            .filter(|other| {
                other.parent().is_none() && first_reply_in(other) == Some(first_reply.id)
            })
            .cloned()
            .collect()
    }

    fn has_registry(&self) -> bool {
        self.registry().is_some_and(|folder| folder.is_dir())
    }

    fn open_sessions(&mut self) -> Vec<SeenSession> {
        let mut sessions = Vec::new();

        for open in self.open.clone() {
            let logs = self.logs_named_after(&open.session);

            // A process that has only just started, or a thread that keeps no log, is nothing to show.
            let has_shown_itself = !logs.is_empty() || open.state != TerminalState::Untold;
            if !has_shown_itself || logs.iter().any(|log| log.parent().is_some()) {
                continue;
            }

            let known = logs.iter().filter_map(|log| self.logs.get(&log.path));
            sessions.push(SeenSession {
                written_at: known.map(|log| log.modified_at()).max(),
                id: open.session,
                cwd: open.cwd,
                liveness: Liveness::Open {
                    pid: open.pid,
                    state: open.state,
                },
            });
        }

        sessions
    }

    fn lately_written_sessions(&mut self, now: Time) -> Vec<SeenSession> {
        let store = self.folders.store;
        let since = now - STILL_FOR_GOOD;
        let mut latest: BTreeMap<SessionId, Time> = BTreeMap::new();

        for (path, log) in &mut self.logs {
            if log.modified_at() <= since {
                continue;
            }

            let written_at = log.written_at(path, store);
            if written_at > since
                && let Some(owner) = log.owner(path, store)
            {
                let session = owner.parent().unwrap_or(&owner.session);
                let known = latest.entry(session.clone()).or_insert(written_at);

                *known = written_at.max(*known);
            }
        }

        let seen = latest.into_iter().map(|(id, written_at)| SeenSession {
            id,
            liveness: Liveness::LastWritten,
            cwd: None,
            written_at: Some(written_at),
        });
        seen.collect()
    }

    fn logs_named_after(&mut self, session: &SessionId) -> Vec<OwnedLog> {
        let store = self.folders.store;
        let has_id = |path: &Path, _: &KnownLog| is_named_after(path, session, store);

        let logs = self.owned_where(has_id).into_iter();
        logs.filter(|log| log.session == *session)
            .cloned()
            .collect()
    }

    fn owned_where(&mut self, is_wanted: impl Fn(&Path, &KnownLog) -> bool) -> Vec<&OwnedLog> {
        let store = self.folders.store;
        let wanted = self
            .logs
            .iter_mut()
            .filter(|(path, log)| is_wanted(path, log));

        wanted
            .filter_map(|(path, log)| log.owner(path, store))
            .collect()
    }

    fn note(&mut self, path: PathBuf) {
        let is_log = path.file_name().and_then(LogLayout::named).is_some();
        let (Ok(metadata), true) = (path.metadata(), is_log) else {
            return;
        };
        let Ok(modified_at) = metadata.modified().map(Time::from) else {
            return;
        };

        if let Some(known) = self.logs.get_mut(&path) {
            known.change(modified_at, metadata.len());
        } else if self.logs.len() < limits::SESSION_FILES {
            self.logs
                .insert(path, KnownLog::new(modified_at, metadata.len()));
        }
    }
}

/// Every program puts a session's id, or the start of it, in the name of its log.
fn is_named_after(log: &Path, session: &SessionId, store: SessionStore) -> bool {
    let name = log.file_name().and_then(|name| name.to_str());

    name.is_some_and(|name| name.contains(store.id_in_file_name(session)))
}

/// What orders two files by age. Their names settle it where their dates do not.
fn birth_of(path: &Path) -> (Option<SystemTime>, &Path) {
    let metadata = path.metadata().ok();
    let born_at = metadata.and_then(|it| it.created().or(it.modified()).ok());

    (born_at, path)
}

fn first_reply_in(log: &OwnedLog) -> Option<ReplyId> {
    let mut file = TranscriptFile::new(log.clone());

    while let Ok(Some(record)) = file.read_record() {
        for item in record.items {
            if let LogItem::Reply(reply, _) = item {
                return Some(reply.id);
            }
        }
    }

    None
}
