//! One log, read a record at a time, however often its program adds to it.

use std::io;
use std::time::SystemTime;

use super::owner::OwnedLog;
use crate::api::UnsentLine;
use crate::model::{Event, Identity, ThreadId, Time, limits, words};
use crate::os::FileId;
use crate::probe::sessions::{LogRecords, Record};
use crate::protocol::{LogIdentity, ModelReply, ReplyReader, SessionTranscript};

/// The start of a bad record that is kept, to be masked and then shortened for show.
const QUOTED_BYTES: usize = 8_192;

/// Something that a log holds. None of it is masked yet.
pub enum LogItem {
    Event(Box<Event>),
    /// It may be a copy of one that has been counted.
    Reply(ModelReply, Option<ThreadId>),
    Bad(UnsentLine),
}

/// What one record held.
pub struct ReadRecord {
    pub items: Vec<LogItem>,
    pub bytes: usize,
}

/// A log and the place in it. It is open only until its end has been reached.
pub struct TranscriptFile {
    log: OwnedLog,
    replies: ReplyReader,
    transcript: SessionTranscript,
    open: Option<LogRecords>,
    offset: u64,
    /// How many records lie before `offset`.
    position: u64,
    ends_half_written: bool,
    /// How the file stood when it was last opened.
    stamp: Option<TranscriptVersion>,
    /// The file was written anew, and its events up to this time have been told before.
    told_until: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
struct TranscriptVersion {
    id: FileId,
    bytes: u64,
    written_at: SystemTime,
}

impl TranscriptFile {
    pub fn new(log: OwnedLog) -> Self {
        Self {
            replies: ReplyReader::new(log.store),
            transcript: SessionTranscript::new(log.store, log.thread()),
            log,
            open: None,
            offset: 0,
            position: 0,
            ends_half_written: false,
            stamp: None,
            told_until: None,
        }
    }

    pub fn log(&self) -> &OwnedLog {
        &self.log
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn written_at(&self) -> Option<SystemTime> {
        Some(self.stamp?.written_at)
    }

    pub fn ancestry(&self) -> &LogIdentity {
        self.replies.identity()
    }

    pub fn transcript(&self) -> &SessionTranscript {
        &self.transcript
    }

    pub fn transcript_mut(&mut self) -> &mut SessionTranscript {
        &mut self.transcript
    }

    /// Its session's folder, branch and first prompt, as far as it has told them.
    pub fn identity(&self) -> Identity {
        Identity {
            cwd: self.log.cwd.clone(),
            ..self.transcript.identity().clone()
        }
    }

    /// Reads the next record. After the last, it looks for more each time that it is called.
    pub fn read_record(&mut self) -> io::Result<Option<ReadRecord>> {
        let records = match self.open.take() {
            Some(records) => Some(records),
            None => self.open_if_changed()?,
        };
        let Some(mut records) = records else {
            return Ok(None);
        };

        let read = records.next_record()?.map(|record| self.read(record));
        self.offset = records.offset();
        self.ends_half_written = read.is_none() && records.ends_half_written();

        if read.is_some() {
            self.position += 1;
            self.open = Some(records);
        }

        Ok(read)
    }

    /// Takes the events that its transcript has made since the last record.
    pub fn take_events(&mut self) -> Vec<LogItem> {
        let mut events = self.transcript.take_events();

        if let Some(told_until) = self.told_until {
            events.retain(|event| event.ts > Some(told_until));
        }

        let items = events.into_iter().map(Box::new).map(LogItem::Event);
        items.collect()
    }

    /// Returns what is left to tell, if no more will be read.
    pub fn finish(&mut self) -> Vec<LogItem> {
        self.transcript.lull();
        let mut items = self.take_events();

        if self.ends_half_written {
            items.push(bad("the last line of its log is half-written".into(), b""));
        }

        items
    }

    fn open_if_changed(&mut self) -> io::Result<Option<LogRecords>> {
        let metadata = self.log.path.metadata()?;
        let stamp = TranscriptVersion {
            id: FileId::from(&metadata),
            bytes: metadata.len(),
            written_at: metadata.modified()?,
        };

        match self.stamp.replace(stamp) {
            Some(last) if last == stamp => return Ok(None),
            Some(last) if last.id != stamp.id || last.bytes > stamp.bytes => {
                self.offset = 0;
                self.told_until = self.transcript.time();
            }
            Some(_) | None => {}
        }

        // A log that is one document gives all its records again.
        let records = LogRecords::open(&self.log.path, self.offset)?;
        if records.offset() == 0 {
            self.position = 0;
        }

        Ok(Some(records))
    }

    fn read(&mut self, record: Record<'_>) -> ReadRecord {
        let Record::Whole(record) = record else {
            let most = words::size(limits::SESSION_LINE as u64);

            return ReadRecord {
                items: vec![bad(format!("a line of its log is longer than {most}"), b"")],
                bytes: 0,
            };
        };

        self.transcript.read(record);
        let mut items = self.take_events();

        match self.replies.read(record) {
            Ok(Some(reply)) => items.push(LogItem::Reply(reply, self.log.thread())),
            Ok(None) => {}
            Err(why) => items.push(bad(format!("a line of its log was skipped: {why}"), record)),
        }

        ReadRecord {
            items,
            bytes: record.len(),
        }
    }
}

impl LogItem {
    pub fn time(&self) -> Option<Time> {
        match self {
            Self::Event(event) => event.ts,
            Self::Reply(reply, _) => Some(reply.at),
            Self::Bad(_) => None,
        }
    }
}

fn bad(why: String, record: &[u8]) -> LogItem {
    let start = words::clip(&String::from_utf8_lossy(record), QUOTED_BYTES);

    LogItem::Bad(UnsentLine { why, start })
}
