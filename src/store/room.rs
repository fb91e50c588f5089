//! Keeping the store from filling its disk so far that it could never be emptied.
//!
//! Even a deletion goes through the write-ahead log, and that can be used again only once the
//! database has grown to take all that is in it. So the store stops growing a margin short of a
//! full disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::files::{STORE_FILE, WAL};
use crate::model::{Changes, StoreFailure};
use crate::os;

/// About what a write takes besides its own text: a few whole pages.
pub const BYTES_PER_WRITE: u64 = 24 << 10;

/// The margin is this fraction of the store, within the two bounds below. A large store has more
/// rows to write at once when it recovers.
const MARGIN_DIVISOR: u64 = 8;
const LEAST_MARGIN: u64 = 256 << 10;
const MOST_MARGIN: u64 = 64 << 20;

/// With this much free, there is no need to look closer.
const PLENTY: u64 = 4 * MOST_MARGIN;

/// A file that only takes up room, against the day that something else fills the disk.
const RESERVE_FILE: &str = "reserve";
const RESERVE_BYTES: usize = 1 << 20;

/// The most rows that one step of pruning drops from a table: few enough that no pause waits on it.
const MOST_PRUNED: u64 = 2_000;
const LEAST_PRUNED: u64 = 16;

/// The most that the write-ahead log takes when a row is dropped from each table.
const BYTES_PER_PRUNED_ROW: u64 = 32 << 10;

/// Returns about how much a commit adds to the write-ahead log.
pub fn size_of_commit(changes: &Changes) -> u64 {
    let log_bytes: usize = changes.log.iter().map(|line| line.json.len()).sum();

    BYTES_PER_WRITE + log_bytes as u64
}

/// Returns whether a folder's disk has less room than the reserve would give it.
pub fn is_nearly_full(folder: &Path) -> bool {
    os::free_bytes(folder).is_some_and(|free| free < RESERVE_BYTES as u64)
}

/// The room that a store has on its disk.
pub struct DiskRoom {
    folder: PathBuf,
    thrift: Thrift,
}

#[derive(PartialEq)]
enum Thrift {
    KeepsMargin,
    /// No write follows the next few, so they may take whatever there is.
    UsesAll,
}

impl DiskRoom {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            thrift: Thrift::KeepsMargin,
        }
    }

    /// Makes room for a write of about this size, and fails if it would eat into the margin.
    pub fn make_for(&self, bytes: u64, db: &Connection) -> Result<(), StoreFailure> {
        if self.free_bytes() >= PLENTY + 2 * bytes || self.measure(db)?.takes(bytes) {
            return Ok(());
        }

        empty_log(db)?;
        let space = self.measure(db)?;

        // A write that fits in pages which pruning has freed takes nothing for good.
        let grows_too_far = space.must_grow_for(bytes) && !space.takes(bytes);
        if grows_too_far && self.thrift == Thrift::KeepsMargin {
            return Err(StoreFailure::Full);
        }

        Ok(())
    }

    /// Returns how many rows a step of pruning has the room to drop from each table.
    pub fn rows_to_prune(&self) -> usize {
        let rows = self.free_bytes() / BYTES_PER_PRUNED_ROW;

        rows.clamp(LEAST_PRUNED, MOST_PRUNED) as usize
    }

    /// Sets the reserve aside, if it is not there and can be spared.
    pub fn keep_reserve(&self) {
        let path = self.folder.join(RESERVE_FILE);
        let can_be_spared = self.free_bytes() >= RESERVE_BYTES as u64 + 2 * self.margin();

        if self.thrift == Thrift::KeepsMargin
            && can_be_spared
            && !path.exists()
            && let Err(error) = os::allocate_file(&path, RESERVE_BYTES)
        {
            tracing::warn!(%error, "no room could be set aside for a full disk");
        }
    }

    /// Gives the reserve back to the disk. It does not matter if there is none.
    pub fn release_reserve(&self) {
        let _ = fs::remove_file(self.folder.join(RESERVE_FILE));
    }

    /// Gives the reserve back if the disk is nearly full, for a start or a last commit.
    pub fn release_reserve_if_short(&self) {
        if is_nearly_full(&self.folder) {
            self.release_reserve();
        }
    }

    /// Lets the last writes have the margin.
    pub fn use_all(&mut self) {
        self.thrift = Thrift::UsesAll;
    }

    /// Fails unless the disk has room for a second copy of the store.
    pub fn check_for_copy(&self, db: &Connection) -> Result<(), StoreFailure> {
        let free = os::free_bytes(&self.folder).unwrap_or(u64::MAX);

        if free < Pages::count(db)?.all_bytes {
            return Err(StoreFailure::Full);
        }

        Ok(())
    }

    fn measure(&self, db: &Connection) -> rusqlite::Result<Space> {
        let pages = Pages::count(db)?;

        Ok(Space {
            free: self.free_bytes(),
            owed: pages.all_bytes.saturating_sub(self.file_size("")),
            reusable: pages.unused_bytes,
            margin: self.margin(),
        })
    }

    /// Returns what is left of the disk. A limit on the size of files counts as a disk of that size.
    fn free_bytes(&self) -> u64 {
        let on_disk = os::free_bytes(&self.folder).unwrap_or(u64::MAX);
        let taken = self.file_size("") + self.file_size(WAL);

        on_disk.min(os::file_size_limit().saturating_sub(taken))
    }

    fn margin(&self) -> u64 {
        (self.file_size("") / MARGIN_DIVISOR).clamp(LEAST_MARGIN, MOST_MARGIN)
    }

    fn file_size(&self, suffix: &str) -> u64 {
        let path = self.folder.join(format!("{STORE_FILE}{suffix}"));

        path.metadata().map_or(0, |metadata| metadata.len())
    }
}

/// A store's size by its pages, those that are only in the write-ahead log included.
pub struct Pages {
    pub all_bytes: u64,
    /// Those that are free to be used again.
    pub unused_bytes: u64,
}

impl Pages {
    pub fn count(db: &Connection) -> rusqlite::Result<Self> {
        let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, u64>(0));
        let page_size = pragma("page_size")?;

        Ok(Self {
            all_bytes: pragma("page_count")? * page_size,
            unused_bytes: pragma("freelist_count")? * page_size,
        })
    }
}

/// How a store stands on its disk, in bytes.
struct Space {
    free: u64,
    /// What the database must grow by to take the write-ahead log.
    owed: u64,
    reusable: u64,
    margin: u64,
}

impl Space {
    fn must_grow_for(&self, bytes: u64) -> bool {
        bytes > self.reusable
    }

    /// Returns whether a write leaves room enough. New pages are written twice: first to the log.
    fn takes(&self, bytes: u64) -> bool {
        let needed = if self.must_grow_for(bytes) {
            2 * bytes + self.margin
        } else {
            bytes + self.margin / 2
        };

        self.free >= self.owed + needed
    }
}

/// Moves the write-ahead log into the database and gives its room back, as far as that can be done
/// without waiting for a reader.
fn empty_log(db: &Connection) -> rusqlite::Result<()> {
    db.busy_timeout(Duration::ZERO)?;

    if let Err(error) = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())) {
        tracing::debug!(%error, "the write-ahead log could not be emptied");
    }

    Ok(())
}
