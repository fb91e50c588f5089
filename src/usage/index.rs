//! The file that keeps each log's summary from one run to the next.
//!
//! Each entry is a length, a checksum and a summary. An entry that is damaged, or of another
//! version, ends the index. The file is replaced whole, so runs at the same time need no lock.

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::found_log::LogStamp;
use super::summary::LogSummary;
use crate::model::limits;
use crate::os;

const FILE_NAME: &str = "usage.index";

/// Raise the number with any change to a summary's fields, or to how a log is counted.
const FORMAT: &str = concat!("1 ", env!("CARGO_PKG_VERSION"));

const BUFFER_BYTES: usize = 64 << 10;

/// Returns the summaries in a state folder's index.
pub fn load(state: &Path) -> HashMap<LogStamp, LogSummary> {
    let Ok(file) = os::open_bounded(&state.join(FILE_NAME), limits::USAGE_INDEX) else {
        return HashMap::new();
    };

    let mut index = BufReader::with_capacity(BUFFER_BYTES, file);
    let mut body = Vec::new();

    std::iter::from_fn(|| read_entry(&mut index, &mut body)).collect()
}

/// Replaces the index. It is not synced, since the checksums show what a crash has damaged.
pub fn save<'a>(
    state: &Path,
    entries: impl Iterator<Item = (LogStamp, &'a LogSummary)>,
) -> io::Result<()> {
    os::private_dir(state)?;

    let mut draft = BufWriter::with_capacity(BUFFER_BYTES, NamedTempFile::new_in(state)?);

    for entry in entries {
        let body = postcard::to_allocvec(&entry).map_err(io::Error::other)?;

        draft.write_all(&(body.len() as u64).to_le_bytes())?;
        draft.write_all(&checksum_of(&body).to_le_bytes())?;
        draft.write_all(&body)?;
    }

    draft.into_inner()?.persist(state.join(FILE_NAME))?;

    Ok(())
}

fn read_entry(index: &mut impl Read, body: &mut Vec<u8>) -> Option<(LogStamp, LogSummary)> {
    let length = read_number(index)?;
    let checksum = read_number(index)?;

    body.clear();
    index.take(length).read_to_end(body).ok()?;

    if checksum_of(body) != checksum {
        return None;
    }

    postcard::from_bytes(body).ok()
}

fn read_number(index: &mut impl Read) -> Option<u64> {
    let mut bytes = [0; 8];
    index.read_exact(&mut bytes).ok()?;

    Some(u64::from_le_bytes(bytes))
}

fn checksum_of(body: &[u8]) -> u64 {
    xxh3_64_with_seed(body, xxh3_64(FORMAT.as_bytes()))
}
