//! The file that keeps each log's summary from one run to the next.
//!
//! It is a checksum, followed by the summaries. It is replaced whole, so runs at the same time need
//! no lock, and one that is damaged or of another version counts as empty.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3Default;

use super::found_log::LogStamp;
use super::summary::LogSummary;
use crate::model::limits;
use crate::os;

const FILE_NAME: &str = "usage.index";

/// Raise the number with any change to a summary's fields, or to how a log is counted.
const FORMAT: &str = concat!("1 ", env!("CARGO_PKG_VERSION"));

type Checksum = [u8; 8];

/// Returns the summaries in a state folder's index.
pub fn load(state: &Path) -> HashMap<LogStamp, LogSummary> {
    let bytes = os::read_regular(&state.join(FILE_NAME), limits::USAGE_INDEX);

    decode(&bytes.unwrap_or_default()).unwrap_or_default()
}

/// Replaces the index. It is not synced, since the checksum shows one that a crash has damaged.
pub fn save(state: &Path, summaries: &[(LogStamp, &LogSummary)]) -> io::Result<()> {
    let body = postcard::to_allocvec(summaries).map_err(io::Error::other)?;

    os::private_dir(state)?;

    let mut draft = NamedTempFile::new_in(state)?;
    draft.write_all(&checksum_of(&body))?;
    draft.write_all(&body)?;
    draft.persist(state.join(FILE_NAME))?;

    Ok(())
}

fn decode(bytes: &[u8]) -> Option<HashMap<LogStamp, LogSummary>> {
    let (checksum, body) = bytes.split_first_chunk()?;
    if *checksum != checksum_of(body) {
        return None;
    }

    let summaries: Vec<(LogStamp, LogSummary)> = postcard::from_bytes(body).ok()?;

    Some(summaries.into_iter().collect())
}

fn checksum_of(body: &[u8]) -> Checksum {
    let mut hasher = Xxh3Default::new();
    hasher.update(FORMAT.as_bytes());
    hasher.update(body);

    hasher.digest().to_le_bytes()
}
