//! The logs of one program, and which of its sessions are going on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::log_file::{LogItem, TranscriptFile};
use super::owner::{LogRole, OwnedLog};
use crate::model::{Liveness, SessionId, Span, TerminalState, Time, limits};
use crate::probe::sessions::listing::LogLayout;
use crate::probe::sessions::log::SessionLog;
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

struct KnownLog {
    modified_at: Time,
    bytes: u64,
    /// When its program last wrote to it, once that is known. A copy of an old log is new only by its date.
    written_at: Option<Time>,
    owner: Ownership,
}

enum Ownership {
    Unread,
    /// It has not said, as far as it had been written.
    Untold,
    Known(Box<OwnedLog>),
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

        if self.registry().is_some_and(|folder| folder.is_dir()) {
            self.open_sessions()
        } else {
            self.lately_written_sessions(now)
        }
    }

    /// Whether its program's own list, and the processes in it, are as they were. No log is looked at.
    pub fn has_same_processes(&self) -> bool {
        self.open == open_sessions(self.folders.store, &self.folders.home)
    }

    /// Returns a session's own logs, and those of its sub-agents and of theirs.
    pub fn logs_of(&mut self, session: &SessionId) -> Vec<OwnedLog> {
        let mut family = self.logs_named_after(session);
        let Some(began_at) = family.iter().map(|log| log.began_at).min() else {
            return family;
        };

        let mut sub_agents = self.owned_where(|_, log| Some(log.modified_at) >= began_at);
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
            other.modified_at >= first_reply.at && birth_of(path) < birth_of(&log.path)
        };

        let others = self.owned_where(may_have_it).into_iter();
        others
            .filter(|other| {
                other.parent().is_none() && first_reply_in(other) == Some(first_reply.id)
            })
            .cloned()
            .collect()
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
                written_at: known.map(|log| log.modified_at).max(),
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
            if log.modified_at <= since || log.written_at(path, store) <= since {
                continue;
            }

            let written_at = log.written_at(path, store);
            if let Some(owner) = log.owner(path, store) {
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

    /// Every program puts a session's id, or the start of it, in the name of its log.
    fn logs_named_after(&mut self, session: &SessionId) -> Vec<OwnedLog> {
        let part = self.folders.store.id_in_file_name(session);
        let has_id = |path: &Path, _: &KnownLog| {
            let name = path.file_name().and_then(|name| name.to_str());

            name.is_some_and(|name| name.contains(part))
        };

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
            let log = KnownLog {
                modified_at,
                bytes: metadata.len(),
                written_at: None,
                owner: Ownership::Unread,
            };
            self.logs.insert(path, log);
        }
    }
}

impl KnownLog {
    fn change(&mut self, modified_at: Time, bytes: u64) {
        if (modified_at, bytes) == (self.modified_at, self.bytes) {
            return;
        }

        self.modified_at = modified_at;
        self.bytes = bytes;
        self.written_at = None;

        if matches!(self.owner, Ownership::Untold) {
            self.owner = Ownership::Unread;
        }
    }

    fn written_at(&mut self, path: &Path, store: SessionStore) -> Time {
        let modified_at = self.modified_at;

        *self.written_at.get_or_insert_with(|| {
            let log = SessionLog::at(path.to_owned(), store);
            let last_time = log.and_then(|log| log.last_time());

            last_time.map_or(modified_at, |at| at.min(modified_at))
        })
    }

    fn owner(&mut self, path: &Path, store: SessionStore) -> Option<&OwnedLog> {
        if matches!(self.owner, Ownership::Unread) {
            self.owner = match OwnedLog::read(path, store) {
                Ok(Some(log)) => Ownership::Known(Box::new(log)),
                Ok(None) | Err(_) => Ownership::Untold,
            };
        }

        match &self.owner {
            Ownership::Known(log) => Some(log),
            Ownership::Unread | Ownership::Untold => None,
        }
    }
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
