//! Reads a session's log as whole records, however its file is laid out.

mod document;
mod lines;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use self::document::DocumentRecords;
use self::lines::LineRecords;
use super::listing::LogLayout;
use crate::model::limits;
use crate::os;

/// One piece of a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record<'a> {
    /// What was written as one record. Whoever parses it finds out whether it is JSON.
    Whole(&'a [u8]),
    /// A line that is too long to be read.
    Oversized,
}

/// The records of one log. Of a document, the first is its header, and the rest are its messages.
pub struct LogRecords {
    source: RecordSource,
}

enum RecordSource {
    Lines(LineRecords),
    Document(DocumentRecords),
}

impl LogRecords {
    /// Opens a regular file, at 0 or at an [`offset`](Self::offset) that an earlier reading reached.
    ///
    /// A document is rewritten and not added to, so one whose size has changed gives all its records again.
    pub fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = os::open_regular(path)?;
        let layout = path.file_name().and_then(LogLayout::named);

        let source = match layout.unwrap_or(LogLayout::Lines) {
            LogLayout::Lines => {
                file.seek(SeekFrom::Start(offset))?;

                RecordSource::Lines(LineRecords::new(file, offset))
            }
            LogLayout::CompressedLines => {
                let mut text = zstd::Decoder::new(file)?;
                io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;

                RecordSource::Lines(LineRecords::new(text, offset))
            }
            LogLayout::Document => {
                let bytes = os::read_at_most(file, limits::SESSION_DOCUMENT)?;

                RecordSource::Document(DocumentRecords::new(bytes, offset)?)
            }
        };

        Ok(Self { source })
    }

    /// Returns the next record. Two on one line come out as two, and one that is half-written is left.
    pub fn next_record(&mut self) -> io::Result<Option<Record<'_>>> {
        match &mut self.source {
            RecordSource::Lines(lines) => lines.next_record(),
            RecordSource::Document(document) => Ok(document.next_record()),
        }
    }

    /// Returns where to go on from. In a compressed file, it counts the bytes of the text.
    pub fn offset(&self) -> u64 {
        match &self.source {
            RecordSource::Lines(lines) => lines.offset(),
            RecordSource::Document(document) => document.offset(),
        }
    }

    /// Whether, once there is no next record, one that is half-written has been left.
    pub fn ends_half_written(&self) -> bool {
        match &self.source {
            RecordSource::Lines(lines) => lines.ends_half_written(),
            RecordSource::Document(document) => document.is_half_written(),
        }
    }
}
