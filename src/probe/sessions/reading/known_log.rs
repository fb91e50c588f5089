//! What is known of one log. It is opened only when that is asked for, and again only when it has changed.

use std::path::Path;

use super::log_file::TranscriptFile;
use super::owner::{OwnedLog, store_of};
use crate::model::Time;
use crate::os;
use crate::probe::sessions::listing::LogLayout;
use crate::probe::sessions::log::SessionLog;
use crate::protocol::SessionStore;

pub struct KnownLog {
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
    /// It is in no format that we know.
    Foreign,
    Known(Box<OwnedLog>),
}

impl KnownLog {
    pub fn new(modified_at: Time, bytes: u64) -> Self {
        Self {
            modified_at,
            bytes,
            written_at: None,
            owner: Ownership::Unread,
        }
    }

    pub fn modified_at(&self) -> Time {
        self.modified_at
    }

    /// Whether it has been opened, and found to be in no format that we know.
    pub fn is_foreign(&self) -> bool {
        matches!(self.owner, Ownership::Foreign)
    }

    pub fn change(&mut self, modified_at: Time, bytes: u64) {
        if (modified_at, bytes) == (self.modified_at, self.bytes) {
            return;
        }

        self.modified_at = modified_at;
        self.bytes = bytes;
        self.written_at = None;

        if matches!(self.owner, Ownership::Untold | Ownership::Foreign) {
            self.owner = Ownership::Unread;
        }
    }

    pub fn written_at(&mut self, path: &Path, store: SessionStore) -> Time {
        let modified_at = self.modified_at;

        *self.written_at.get_or_insert_with(|| {
            last_time_in(path, store).map_or(modified_at, |at| at.min(modified_at))
        })
    }

    pub fn owner(&mut self, path: &Path, store: SessionStore) -> Option<&OwnedLog> {
        if matches!(self.owner, Ownership::Unread) {
            self.owner = match OwnedLog::read(path, store) {
                Ok(Some(log)) => Ownership::Known(Box::new(log)),
                Ok(None) if self.bytes > 0 && is_of_no_program(path) => Ownership::Foreign,
                Ok(None) | Err(_) => Ownership::Untold,
            };
        }

        match &self.owner {
            Ownership::Known(log) => Some(log),
            Ownership::Unread | Ownership::Untold | Ownership::Foreign => None,
        }
    }
}

fn is_of_no_program(path: &Path) -> bool {
    let store = os::open_regular(path).and_then(|file| store_of(file, path));

    matches!(store, Ok(None))
}

fn last_time_in(path: &Path, store: SessionStore) -> Option<Time> {
    if LogLayout::named(path.file_name()?)? != LogLayout::Document {
        return SessionLog::at(path.to_owned(), store)?.last_time();
    }

    // A document cannot be read from its end.
    let mut file = TranscriptFile::new(OwnedLog::read(path, store).ok()??);
    while let Ok(Some(_)) = file.read_record() {}

    file.transcript().time()
}
