//! The file in which a program keeps one session. None has a stable format, so what cannot be read is
//! passed over.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::Value;

use crate::model::{SessionId, Time, lenient, limits, packed};
use crate::os;
use crate::protocol::SessionStore;

/// A session's log, as it was when it was found.
pub struct SessionLog {
    path: PathBuf,
    store: SessionStore,
    written_at: SystemTime,
    read_at: SystemTime,
    bytes: u64,
}

/// What the first line of a log of Gemini CLI's or Pi's says.
pub struct LogHeader {
    pub session: SessionId,
    pub began_at: SystemTime,
}

impl SessionLog {
    /// Returns the log at `path`, if that is a regular file.
    pub fn at(path: PathBuf, store: SessionStore) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|it| it.is_file())?;

        Some(Self {
            path,
            store,
            written_at: metadata.modified().ok()?,
            read_at: metadata.accessed().ok()?,
            bytes: metadata.len(),
        })
    }

    pub fn written_at(&self) -> SystemTime {
        self.written_at
    }

    /// When it was first read after it was last written, on most file systems.
    pub fn read_at(&self) -> SystemTime {
        self.read_at
    }

    /// Returns the logs in its folder that have been written since then.
    pub fn neighbours_since(&self, since: SystemTime) -> Vec<Self> {
        let entries = self.path.parent().and_then(|it| fs::read_dir(it).ok());

        entries
            .into_iter()
            .flatten()
            .flatten()
            .take(limits::SESSION_FILES)
            .filter_map(|entry| Self::at(entry.path(), self.store))
            .filter(|log| log.written_at >= since)
            .collect()
    }

    pub fn header(&self) -> Option<LogHeader> {
        let start = self.read_from(0)?;
        let first = packed::parse(start.lines().next()?).ok()?;

        let (id, time) = match self.store {
            SessionStore::Gemini => ("sessionId", "startTime"),
            SessionStore::Pi => ("id", "timestamp"),
            SessionStore::Claude | SessionStore::Codex => return None,
        };

        Some(LogHeader {
            session: first[id].as_str()?.into(),
            began_at: lenient::time(&first[time]).ok()?.into(),
        })
    }

    /// Returns the time of its last record that has one.
    pub fn last_time(&self) -> Option<Time> {
        let time_in = |record: Value| {
            let own_time = lenient::time(&record["timestamp"]);

            own_time
                .or_else(|_| lenient::time(&record["$set"]["lastUpdated"]))
                .ok()
        };

        self.find_from_end(time_in)
    }

    /// Returns the last that the main agent said.
    pub fn last_message(&self) -> Option<String> {
        self.find_from_end(|record| message_in(&record, self.store))
    }

    fn find_from_end<T>(&self, find: impl Fn(Value) -> Option<T>) -> Option<T> {
        let end = self.read_from(self.bytes.saturating_sub(limits::SESSION_LOG_END))?;

        end.lines()
            .rev()
            .filter_map(|line| packed::parse(line).ok())
            .find_map(find)
    }

    fn read_from(&self, offset: u64) -> Option<String> {
        let mut file = os::open_regular(&self.path).ok()?;
        file.seek(SeekFrom::Start(offset)).ok()?;

        let mut bytes = Vec::new();
        file.take(limits::SESSION_LOG_END)
            .read_to_end(&mut bytes)
            .ok()?;

        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The text of a record that is one of the model's replies.
fn message_in(record: &Value, store: SessionStore) -> Option<String> {
    let (reply, is_reply) = match store {
        SessionStore::Claude | SessionStore::Pi => {
            (&record["message"], record["message"]["role"] == "assistant")
        }
        SessionStore::Codex => (&record["payload"], record["payload"]["role"] == "assistant"),
        SessionStore::Gemini => (record, record["type"] == "gemini"),
    };

    let text = text_of(&reply["content"]);

    if is_reply && !text.trim().is_empty() {
        Some(text)
    } else {
        None
    }
}

/// Content is a string, or blocks of which some have text.
fn text_of(content: &Value) -> String {
    match content.as_array() {
        Some(blocks) => blocks.iter().filter_map(|it| it["text"].as_str()).collect(),
        None => content.as_str().unwrap_or_default().to_owned(),
    }
}
