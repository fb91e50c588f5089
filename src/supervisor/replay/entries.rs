//! What a replay plays, from its first entry to its last.

use std::io;

use super::log::{LogEntry, LogReader};
use super::session_reader::SessionReader;

pub enum Entries {
    /// A repository's commits, which are costly to measure and small to keep.
    Kept { all: Vec<LogEntry>, taken: usize },
    /// A log, which is read again for each pass.
    Streamed(Box<LogReader>),
    /// The programs' own logs of sessions, which are read again too.
    Sessions(Box<SessionReader>),
}

impl Entries {
    pub fn kept(all: Vec<LogEntry>) -> Self {
        Self::Kept { all, taken: 0 }
    }

    pub fn peek(&self) -> Option<&LogEntry> {
        match self {
            Self::Kept { all, taken } => all.get(*taken),
            Self::Streamed(log) => log.peek(),
            Self::Sessions(logs) => logs.peek(),
        }
    }

    pub fn take_next(&mut self) -> Option<LogEntry> {
        match self {
            Self::Kept { all, taken } => {
                let entry = all.get(*taken)?.clone();
                *taken += 1;

                Some(entry)
            }
            Self::Streamed(log) => log.take_next(),
            Self::Sessions(logs) => logs.take_next(),
        }
    }

    pub fn rewind(&mut self) {
        match self {
            Self::Kept { taken, .. } => *taken = 0,
            Self::Streamed(log) => log.rewind(),
            Self::Sessions(logs) => logs.rewind(),
        }
    }

    /// Takes the error that has ended this pass early, if one has.
    pub fn take_error(&mut self) -> Option<io::Error> {
        match self {
            Self::Kept { .. } => None,
            Self::Streamed(log) => log.take_error(),
            Self::Sessions(logs) => logs.take_error(),
        }
    }
}
