//! The records of a log that is one JSON document, as older versions of Gemini CLI write.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind};
use std::ops::Range;

use serde_json::value::RawValue;

use super::Record;
use crate::text::BYTE_ORDER_MARK;

#[derive(Default)]
pub struct DocumentRecords {
    /// The document, followed by the header that was made of it.
    bytes: Vec<u8>,
    /// The places in `bytes` of the records that have yet to be given out.
    records: VecDeque<Range<usize>>,
    size: u64,
    is_half_written: bool,
}

impl DocumentRecords {
    /// Splits a document, unless `offset` says that it has been read to its end.
    pub fn new(bytes: Vec<u8>, offset: u64) -> io::Result<Self> {
        let size = bytes.len() as u64;

        let mut document = Self {
            bytes,
            size,
            ..Self::default()
        };

        if offset == size {
            return Ok(document);
        }

        match document.split() {
            Ok(()) => {}
            Err(error) if error.is_eof() => document.is_half_written = true,
            Err(_) => {
                let why = "it is not a JSON object with a list of messages";

                return Err(io::Error::new(ErrorKind::InvalidData, why));
            }
        }

        Ok(document)
    }

    pub fn next_record(&mut self) -> Option<Record<'_>> {
        let record = self.records.pop_front()?;

        Some(Record::Whole(&self.bytes[record]))
    }

    pub fn offset(&self) -> u64 {
        if self.records.is_empty() && !self.is_half_written {
            self.size
        } else {
            0
        }
    }

    pub fn is_half_written(&self) -> bool {
        self.is_half_written
    }

    fn split(&mut self) -> serde_json::Result<()> {
        let json = self.bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes());
        let mut fields: BTreeMap<String, &RawValue> =
            serde_json::from_slice(json.unwrap_or(&self.bytes))?;

        let list = fields.remove("messages").unwrap_or(RawValue::NULL);
        let messages: Vec<&RawValue> = serde_json::from_str(list.get())?;

        for message in messages {
            let start = message.get().as_ptr().addr() - self.bytes.as_ptr().addr();

            self.records.push_back(start..start + message.get().len());
        }

        let header = serde_json::to_vec(&fields)?;
        let start = self.bytes.len();

        self.records.push_front(start..start + header.len());
        self.bytes.extend(header);

        Ok(())
    }
}
