//! Whose log a file is, by its first records.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::model::{SessionId, ThreadId, Time};
use crate::probe::sessions::listing::LogLayout;
use crate::probe::sessions::{LogRecords, Record, gemini_project_of};
use crate::protocol::{self, LogIdentity, ReplyReader, SessionStore, SessionTranscript};

/// A log says whose it is within this many records.
const OPENING_RECORDS: usize = 1_000;

/// Which program wrote a log is told from this many bytes.
const OPENING_BYTES: u64 = 256 << 10;

/// A log, and whose it is.
#[derive(Clone, Debug)]
pub struct OwnedLog {
    pub path: PathBuf,
    pub store: SessionStore,
    /// For a sub-agent, its own id.
    pub session: SessionId,
    pub role: LogRole,
    pub cwd: Option<String>,
    /// The time of its first record, if that has one.
    pub began_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogRole {
    Main { forked_from: Option<SessionId> },
    SubAgent { parent: SessionId },
}

impl OwnedLog {
    /// Reads the start of a log. One that has not yet said whose it is gives `None`.
    pub fn read(path: &Path, store: SessionStore) -> io::Result<Option<Self>> {
        let mut records = LogRecords::open(path, 0)?;
        let mut replies = ReplyReader::new(store);
        let mut transcript = SessionTranscript::new(store, None);
        let mut began_at = None;

        for _ in 0..OPENING_RECORDS {
            match records.next_record()? {
                Some(Record::Whole(record)) => {
                    // A record that is bad is counted when the whole log is read.
                    let _ = replies.read(record);
                    transcript.read(record);
                }
                Some(Record::Oversized) => {}
                None => break,
            }

            began_at = began_at.or(transcript.time());
            if began_at.is_some() && is_whole(replies.identity(), store) {
                break;
            }
        }

        Ok(Self::of(path, store, replies.identity(), began_at))
    }

    fn of(
        path: &Path,
        store: SessionStore,
        identity: &LogIdentity,
        began_at: Option<Time>,
    ) -> Option<Self> {
        // Gemini CLI names a sub-agent's parent only in its folder's name.
        let parent = identity.parent.clone();
        let role = if identity.is_sub_agent {
            let parent = parent.or_else(|| stem_of(path.parent()?))?;
            LogRole::SubAgent { parent }
        } else {
            LogRole::Main {
                forked_from: parent,
            }
        };

        let session = match &role {
            LogRole::SubAgent { .. } => identity.session.clone().or_else(|| stem_of(path))?,
            LogRole::Main { .. } => identity.session.clone()?,
        };

        Some(Self {
            path: path.to_owned(),
            store,
            session,
            role,
            cwd: identity.cwd.clone().or_else(|| gemini_project_of(path)),
            began_at,
        })
    }

    /// The session whose sub-agent wrote it, if one did.
    pub fn parent(&self) -> Option<&SessionId> {
        match &self.role {
            LogRole::Main { .. } => None,
            LogRole::SubAgent { parent } => Some(parent),
        }
    }

    /// The thread of its events in its parent's session.
    pub fn thread(&self) -> Option<ThreadId> {
        self.parent().map(|_| self.session.as_str().into())
    }
}

/// Returns the program that wrote the log with these bytes and this name, if it is a session's own.
pub fn store_of(bytes: impl Read, path: &Path) -> io::Result<Option<SessionStore>> {
    // Only Codex compresses its logs.
    if path.file_name().and_then(LogLayout::named) == Some(LogLayout::CompressedLines) {
        return Ok(Some(SessionStore::Codex));
    }

    let mut start = Vec::new();
    bytes.take(OPENING_BYTES).read_to_end(&mut start)?;

    Ok(protocol::recognise_session_log(&start))
}

fn is_whole(identity: &LogIdentity, store: SessionStore) -> bool {
    identity.cwd.is_some() || (store == SessionStore::Gemini && identity.session.is_some())
}

fn stem_of(path: &Path) -> Option<SessionId> {
    Some(path.file_stem()?.to_str()?.into())
}
