//! What a document gives: a file that is rewritten whole, and read as events.

use super::aliases::Time;
use super::event::{Body, Event};
use super::ids::FindingId;
use super::problem::Problem;
use super::skip::Skip;

/// One reading of a document that has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentReading {
    /// The document's key among those of its agent.
    pub document: String,
    /// The text of the filter that it went through, if it did.
    pub filter: String,
    pub stamp: FileStamp,
    /// When the file was last written, if it has a date that can be believed.
    pub written_at: Option<Time>,
    pub entries: Result<Vec<DocumentEntry>, FileFault>,
}

/// A number that changes whenever a file does, or the way in which it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FileStamp(pub u64);

/// Tells the news of one watch on an agent's files from that of the watch which it replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FileWatchId(pub u64);

/// One value that came out of a document, masked.
#[derive(Clone, Debug, PartialEq)]
pub struct DocumentEntry {
    /// It is the same for the same value, in every release.
    pub fingerprint: u64,
    /// The finding that it names, even if the rest of it cannot be used.
    pub finding: Option<FindingKey>,
    pub events: Vec<Event>,
    pub skipped: Vec<Skip>,
}

/// A finding, as an event names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FindingKey {
    /// `None` is the agent whose document it is.
    pub agent: Option<String>,
    pub id: FindingId,
}

impl FindingKey {
    /// Returns the finding that an event is about, if it is about one.
    pub fn of(event: &Event) -> Option<Self> {
        let Body::Finding(update) = &event.body else {
            return None;
        };

        Some(Self {
            agent: event.agent.clone(),
            id: update.id.as_str().into(),
        })
    }
}

/// Why a document or a log could not be read.
#[derive(Clone, Debug, PartialEq)]
pub struct FileFault {
    pub kind: FileFaultKind,
    pub problem: Problem,
}

/// Whether a file may come right by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileFaultKind {
    /// It is missing or empty, as it is before its first writing and during each later one.
    Absent,
    /// It does not parse, and may be half-written.
    Unfinished,
    /// The system would not open it, or run its filter. That is no fault of its content.
    Unreachable,
    /// It was read whole, and cannot be used.
    Unusable,
}

impl FileFaultKind {
    pub fn because(self, problem: Problem) -> FileFault {
        FileFault {
            kind: self,
            problem,
        }
    }
}
