//! All that `usage` needs of one log, and the reading of it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::found_log::FoundLog;
use super::packed_replies::PackedReplies;
use crate::model::limits;
use crate::probe::{LogRecords, Record};
use crate::protocol::{
    BadRecord, LogIdentity, ModelReply, ReplyId, ReplyReader, SessionStore, recognise_session_log,
};

/// Progress is reported after this many bytes, so that it costs nothing.
const PROGRESS_STEP: u64 = 1 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct LogSummary {
    pub identity: LogIdentity,
    /// Each reply once, as it was when it was most complete.
    pub replies: PackedReplies,
    /// Lines that were broken, half-written or too long.
    pub bad_lines: u64,
    /// Records in a format that we do not know. If none is its program's, that is all of them.
    pub unknown_records: u64,
}

impl LogSummary {
    /// Reads a log, and tells `on_progress` of each further stretch of bytes. If the reading fails,
    /// the summary is of what came before that.
    pub fn read(log: &FoundLog, on_progress: impl Fn(u64)) -> (Self, io::Result<()>) {
        let mut draft = SummaryDraft::new(log.store);
        let ending = draft.read_file(log, on_progress);

        (draft.finish(), ending)
    }

    /// Returns all the text that it has taken from its log.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let identity = &self.identity;

        let models = self.replies.models().iter().map(|model| model.as_str());
        let others = [
            identity.cwd.as_deref(),
            identity.session.as_deref(),
            identity.parent.as_deref(),
            identity.earliest_ancestor.as_deref(),
        ];

        models.chain(others.into_iter().flatten())
    }
}

struct SummaryDraft {
    store: SessionStore,
    reader: ReplyReader,
    replies: Vec<ModelReply>,
    /// The place of each reply in `replies`.
    places: HashMap<ReplyId, usize, foldhash::fast::RandomState>,
    /// Whether any record has been one that only this program writes.
    is_recognised: bool,
    other_records: u64,
    unknown_records: u64,
    bad_lines: u64,
}

impl SummaryDraft {
    fn new(store: SessionStore) -> Self {
        Self {
            store,
            reader: ReplyReader::new(store),
            replies: Vec::new(),
            places: HashMap::default(),
            is_recognised: false,
            other_records: 0,
            unknown_records: 0,
            bad_lines: 0,
        }
    }

    fn read_file(&mut self, log: &FoundLog, on_progress: impl Fn(u64)) -> io::Result<()> {
        let mut records = LogRecords::open(&log.path, 0)?;
        let mut reported = 0;

        while let Some(record) = records.next_record()? {
            match record {
                Record::Whole(record) => self.read_record(record),
                Record::Oversized => self.bad_lines += 1,
            }

            if self.replies.len() > limits::REPLIES_PER_LOG {
                return Err(ErrorKind::FileTooLarge.into());
            }

            // The text of a compressed log is longer than its file.
            let done = records.offset().min(log.size);
            if done >= reported + PROGRESS_STEP {
                on_progress(done - reported);
                reported = done;
            }
        }

        if records.ends_half_written() {
            self.bad_lines += 1;
        }
        on_progress(log.size - reported);

        Ok(())
    }

    fn read_record(&mut self, record: &[u8]) {
        if !self.is_recognised {
            self.is_recognised = recognise_session_log(record) == Some(self.store);
        }

        match self.reader.read(record) {
            Ok(Some(reply)) => self.keep(reply),
            Ok(None) => self.other_records += 1,
            Err(BadRecord::Broken) => self.bad_lines += 1,
            Err(BadRecord::UnknownFormat) => self.unknown_records += 1,
        }
    }

    /// Keeps one record of each reply, so that a reply which spans midnight is all in one day.
    fn keep(&mut self, reply: ModelReply) {
        self.is_recognised = true;

        let kept = match self.places.entry(reply.id) {
            Entry::Occupied(place) => &mut self.replies[*place.get()],
            Entry::Vacant(place) => {
                place.insert(self.replies.len());
                self.replies.push(reply);

                return;
            }
        };

        let is_more_complete = match self.store {
            SessionStore::Claude => reply.tokens.output > kept.tokens.output,
            SessionStore::Gemini => true,
            SessionStore::Codex | SessionStore::Pi => false,
        };

        if is_more_complete {
            *kept = reply;
        }
    }

    fn finish(mut self) -> LogSummary {
        if !self.is_recognised {
            self.unknown_records += self.other_records;
        }

        LogSummary {
            identity: self.reader.identity().clone(),
            replies: PackedReplies::pack(&self.replies),
            bad_lines: self.bad_lines,
            unknown_records: self.unknown_records,
        }
    }
}
