//! The records of a log that has one on each line, or nearly so.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::Record;
use crate::model::limits;
use crate::text::BYTE_ORDER_MARK;

/// Small enough to stay in the processor's cache while its lines are parsed.
const BLOCK: usize = 64 << 10;

/// Where one record meets another on a line. Inside a string, the quote would be escaped.
static JOINT: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"}{""#));

pub struct LineRecords {
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The part of the buffer that has been read and not yet given out.
    unread: Range<usize>,
    /// How much of that is known to have no newline.
    searched: usize,
    /// The offset in the source of the first unread byte.
    offset: u64,
    /// How much has been dropped of a line that is too long, and whose end has yet to come.
    dropped: u64,
}

impl LineRecords {
    /// Reads a source that is already at `offset`.
    pub fn new(source: impl Read + Send + 'static, offset: u64) -> Self {
        Self {
            source: Box::new(source),
            buffer: vec![0; BLOCK],
            unread: 0..0,
            searched: 0,
            offset,
            dropped: 0,
        }
    }

    pub fn next_record(&mut self) -> io::Result<Option<Record<'_>>> {
        loop {
            let length = match self.read_line()? {
                Some(length) if self.dropped > 0 => {
                    self.take(length);
                    self.dropped = 0;

                    return Ok(Some(Record::Oversized));
                }
                Some(length) => first_record_length(&self.unread_bytes()[..length]),
                None if self.dropped > 0 => return Ok(None),
                // A last record that is whole lacks only its newline.
                None => match object_length(self.unread_bytes()) {
                    Some(length) => length,
                    None => return Ok(None),
                },
            };

            let record = self.take(length);

            if !trimmed(&self.buffer[record.clone()]).is_empty() {
                return Ok(Some(Record::Whole(trimmed(&self.buffer[record]))));
            }
        }
    }

    pub fn offset(&self) -> u64 {
        self.offset - self.dropped
    }

    pub fn ends_half_written(&self) -> bool {
        self.dropped > 0 || !trimmed(self.unread_bytes()).is_empty()
    }

    /// Reads until a line has ended, and returns its unread length. `None` is the end of the source.
    fn read_line(&mut self) -> io::Result<Option<usize>> {
        loop {
            let unsearched = &self.unread_bytes()[self.searched..];

            if let Some(newline) = memchr::memchr(b'\n', unsearched) {
                self.searched += newline;

                return Ok(Some(self.searched + 1));
            }

            self.searched = self.unread.len();

            if self.unread.len() >= limits::SESSION_LINE {
                self.dropped += self.unread.len() as u64;
                self.take(self.unread.len());
            }

            if self.read_block()? == 0 {
                return Ok(None);
            }
        }
    }

    /// Reads more of the source, and returns how much.
    fn read_block(&mut self) -> io::Result<usize> {
        if self.offset > limits::SESSION_LOG {
            return Err(ErrorKind::FileTooLarge.into());
        }

        // Moving no more than has been given out keeps the work linear.
        if self.unread.len() <= self.unread.start {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }

        let wanted = BLOCK.min(limits::SESSION_LINE - self.unread.len());
        let room = self.unread.end..self.unread.end + wanted;

        if self.buffer.len() < room.end {
            self.buffer.resize(room.end, 0);
        }

        let length = self.source.read(&mut self.buffer[room])?;
        self.unread.end += length;

        Ok(length)
    }

    /// Marks bytes as given out, and returns their place in the buffer.
    fn take(&mut self, length: usize) -> Range<usize> {
        let taken = self.unread.start..self.unread.start + length;

        self.unread.start = taken.end;
        self.searched = self.searched.saturating_sub(length);
        self.offset += length as u64;

        taken
    }

    fn unread_bytes(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }
}

/// Returns how much of a line is its first record. Only a line that may have two is parsed for that.
fn first_record_length(line: &[u8]) -> usize {
    if JOINT.find(line).is_some() {
        object_length(line).unwrap_or(line.len())
    } else {
        line.len()
    }
}

/// Returns the length of the JSON object that the bytes begin with, if it is whole.
fn object_length(bytes: &[u8]) -> Option<usize> {
    let json = without_lead(bytes);
    if !json.starts_with(b"{") {
        return None;
    }

    let mut values = serde_json::Deserializer::from_slice(json).into_iter::<IgnoredAny>();
    values.next()?.ok()?;

    Some(bytes.len() - json.len() + values.byte_offset())
}

fn trimmed(record: &[u8]) -> &[u8] {
    without_lead(record).trim_ascii_end()
}

/// Drops what may come before a record: a byte-order mark, blanks, and the zeros that a crash leaves.
fn without_lead(record: &[u8]) -> &[u8] {
    let mut rest = record
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(record);

    while let [b'\0' | b' ' | b'\t' | b'\r' | b'\n', after @ ..] = rest {
        rest = after;
    }

    rest
}
