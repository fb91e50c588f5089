//! A log's file, before it is read.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::protocol::SessionStore;

pub struct FoundLog {
    pub store: SessionStore,
    pub path: PathBuf,
    pub size: u64,
    /// It is taken before the file is read, so that a write during the reading is noticed next time.
    pub stamp: LogStamp,
}

impl FoundLog {
    pub fn new(store: SessionStore, path: PathBuf, metadata: &Metadata) -> Self {
        // A program can put a file's `mtime` back, but not its `ctime`.
        let facts = [
            store as i64,
            metadata.ino().cast_signed(),
            metadata.len().cast_signed(),
            metadata.mtime(),
            metadata.mtime_nsec(),
            metadata.ctime(),
            metadata.ctime_nsec(),
        ];

        let of_facts = xxh3_64_with_seed(facts.map(i64::to_le_bytes).as_flattened(), 0);
        let with_path = xxh3_64_with_seed(path.as_os_str().as_encoded_bytes(), of_facts);

        Self {
            store,
            path,
            size: metadata.len(),
            stamp: LogStamp(with_path),
        }
    }
}

/// A hash that changes whenever a file is written, moved or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LogStamp(u64);
