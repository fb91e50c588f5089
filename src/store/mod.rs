//! The SQLite store. Tables hold state, and the log is history.
//!
//! This is the only code that knows the disk format. Every column, JSON field and enum spelling is
//! written out here, so a change to the model is a compile error and never a change on disk. To
//! store something new, add a migration in `format.rs`.

mod columns;
mod error;
mod files;
mod format;
mod past;
mod placement;
mod room;
mod shapes;
mod tables;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use tracing::{error, info};

use self::error::ReadError;
use self::files::STORE_FILE;
use self::format::Format;
pub use self::past::StoredPast;
use self::placement::Placement;
pub use self::room::size_of_commit;
use self::room::{BYTES_PER_WRITE, DiskRoom};
pub use self::tables::events::{LogFilter, LogLine};
pub use self::tables::tails::KeptTail;
use crate::model::{
    Calendar, Changes, PauseRow, Period, RunId, Saved, SessionId, StoreFailure, Stretch, TailLine,
    Tally, Time,
};
use crate::os::{Database, open_database};

/// How long to wait on another connection's lock while opening or reading. None of ours is held for
/// more than a moment.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// How long a write waits for another program's lock. The supervisor waits with it, so once that has
/// been in vain no write waits at all, until one has got through.
const WRITE_PATIENCE: Duration = Duration::from_millis(500);

/// Room for every statement that is run again and again.
const CACHED_STATEMENTS: usize = 40;

/// Each pass of a checkpoint takes what was written during the one before.
const CHECKPOINT_PASSES: usize = 3;

/// What one step of pruning found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PruneStep {
    /// It dropped as much as one step may, or the last of it.
    MayBeMore,
    NothingLeft,
}

/// A connection to a state folder's store. It always shows the tables in the current format.
pub struct Store {
    db: Database,
    /// The format of the file. Only a reader's can be older than the current one.
    format: Format,
    folder: PathBuf,
    placement: Placement,
    room: DiskRoom,
    /// How long the next write waits for a lock.
    patience: Cell<Duration>,
    /// Where the log is pruned from. The lines before it are dated by a clock that ran ahead, and
    /// must not keep those after them from going.
    prunable_from: Cell<u64>,
}

impl Store {
    /// Opens the folder's store for the supervisor, which holds the folder's lock, and loads it.
    ///
    /// An older format is backed up and migrated. A store that SQLite calls damaged is moved aside
    /// under a name made from `stamp`. Any other that cannot be loaded is refused untouched.
    pub fn open(folder: &Path, stamp: &str) -> Result<(Self, Saved)> {
        DiskRoom::new(folder).release_reserve_if_short();

        // A reader changes nothing, so it goes first.
        let (reader, saved) = match Self::read_and_load(folder) {
            Ok(Some(found)) => found,
            Ok(None) => return Ok((Self::open_writer(folder)?, Saved::default())),
            Err(ReadError::Damaged(cause)) => {
                let aside = files::set_aside(folder, &format!("damaged-{stamp}.db"))?;
                error!(%cause, aside = %aside.display(), "moved a damaged store aside");

                return Err(error::moved_aside(cause, &aside).into());
            }
            Err(error) => return Err(error.explain(folder)),
        };

        let format = reader.format;
        drop(reader);

        if format == Format::CURRENT {
            return Ok((Self::open_writer(folder)?, saved));
        }

        let store = Self::back_up_and_migrate(folder, format)?;
        let saved = store.load()?;

        Ok((store, saved))
    }

    /// Opens the folder's store only to read it, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        Self::open_reader(folder).map_err(|error| error.explain(folder))
    }

    /// Returns the store and its rows, for a command that finds no supervisor.
    pub fn read_whole(folder: &Path) -> Result<Option<(Self, Saved)>> {
        Self::read_and_load(folder).map_err(|error| match error {
            ReadError::Damaged(cause) => error::still_in_place(cause, folder).into(),
            other => other.explain(folder),
        })
    }

    /// Moves the write-ahead log into the store, beside its writer.
    pub fn checkpoint(folder: &Path) -> Result<()> {
        let db = open_database(folder, STORE_FILE, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        db.execute_batch("PRAGMA synchronous = NORMAL")?;

        for _ in 0..CHECKPOINT_PASSES {
            db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
        }

        Ok(())
    }

    /// Returns what a supervisor starts from.
    pub fn load(&self) -> Result<Saved> {
        Ok(tables::load(&self.db)?)
    }

    /// Writes one step's changes, in one transaction.
    pub fn commit(&self, changes: &Changes) -> Result<(), StoreFailure> {
        self.write(size_of_commit(changes), |db| {
            if !changes.durable {
                return tables::write(db, changes);
            }

            db.execute_batch("PRAGMA synchronous = FULL")?;
            let written = tables::write(db, changes);
            db.execute_batch("PRAGMA synchronous = NORMAL")?;

            written
        })
    }

    /// Returns what was counted in a period.
    pub fn totals(&self, period: Period, calendar: &Calendar, now: Time) -> Result<Vec<Tally>> {
        Ok(tables::totals(&self.db, period, calendar, now)?)
    }

    /// Returns a reader of the runs, changes and findings of a stretch.
    pub fn past(&self, stretch: Stretch) -> StoredPast<'_> {
        StoredPast::new(&self.db, stretch)
    }

    /// Visits the pauses that are open, or have closed since then, from the latest back.
    pub fn visit_pauses(&self, since: Time, each: impl FnMut(PauseRow)) -> Result<()> {
        Ok(tables::pauses::visit(&self.db, since, each)?)
    }

    /// Returns when the last run ended that a process of ours had in this session.
    pub fn supervised_until(&self, session: &SessionId) -> Result<Option<Time>> {
        Ok(tables::runs::last_own_end(&self.db, session)?)
    }

    /// Returns the same for every session that a process of ours has had.
    pub fn supervised_sessions(&self) -> Result<BTreeMap<SessionId, Time>> {
        Ok(tables::runs::last_own_ends(&self.db)?)
    }

    /// Returns the agent's latest stderr, or one run's.
    pub fn tail(&self, agent: &str, run: Option<RunId>) -> Result<Vec<TailLine>> {
        Ok(tables::tails::get(&self.db, agent, run)?)
    }

    /// Keeps tails, in one transaction.
    pub fn keep_tails(&self, tails: &[KeptTail]) -> Result<(), StoreFailure> {
        let lines = tails.iter().flat_map(|tail| &tail.lines);
        let bytes: usize = lines.map(|line| line.text.len()).sum();

        self.write(BYTES_PER_WRITE + bytes as u64, |db| {
            tables::tails::put(db, tails)
        })
    }

    /// Returns how far the named reader of the log has got.
    pub fn bookmark(&self, name: &str) -> Result<Option<String>> {
        Ok(tables::bookmarks::get(&self.db, name)?)
    }

    pub fn set_bookmark(&self, name: &str, value: &str) -> Result<(), StoreFailure> {
        self.write(BYTES_PER_WRITE + value.len() as u64, |db| {
            tables::bookmarks::put(db, name, value)
        })
    }

    /// Returns the log's next page after `cursor`, and moves the cursor on unless it fails.
    ///
    /// It is `None` at the end of the log. A page may be empty, if the filter lets nothing through.
    /// A reader that follows the log goes on in the copy, if the supervisor has had to write one.
    pub fn log_page(
        &mut self,
        cursor: &mut u64,
        filter: &LogFilter,
    ) -> Result<Option<Vec<LogLine>>> {
        if self.placement.is_superseded()
            && let Some(successor) = Self::read(&self.folder)?
        {
            *self = successor;
        }

        Ok(tables::events::page(&self.db, cursor, filter)?)
    }

    /// Drops some of what is older than `cutoff`, or over the size limit.
    pub fn prune(
        &self,
        cutoff: Time,
        now: Time,
        calendar: &Calendar,
    ) -> Result<PruneStep, StoreFailure> {
        let most = self.room.rows_to_prune();
        let last_from = self.prunable_from.get();

        let dropped = self.write(0, |db| {
            let first_seq = tables::events::skip_future(db, last_from, now, most)?;
            self.prunable_from.set(first_seq);

            tables::prune(db, first_seq, cutoff, calendar, most)
        })?;

        if dropped > 0 || self.prunable_from.get() > last_from {
            return Ok(PruneStep::MayBeMore);
        }

        // What lay ahead may only have seemed to, by a clock that was behind.
        self.prunable_from.set(0);

        Ok(PruneStep::NothingLeft)
    }

    /// Makes room for log lines of so many bytes, and fails if the disk cannot spare it.
    pub fn make_room(&self, bytes: usize) -> Result<(), StoreFailure> {
        self.check_in_place()?;

        // A small write may go ahead of them.
        self.room
            .make_for(2 * BYTES_PER_WRITE + bytes as u64, &self.db)
    }

    /// Sets a little of the disk aside, if that has not been done and it can be spared.
    pub fn keep_reserve(&self) {
        if self.is_in_place() {
            self.room.keep_reserve();
        }
    }

    /// Gives the disk back what was set aside.
    pub fn release_reserve(&self) {
        self.room.release_reserve();
    }

    /// Gives the last writes their best chance: all the room that there is, and a longer wait for a lock.
    pub fn prepare_last_writes(&mut self) {
        // The folder's reserve may be another supervisor's.
        if self.is_in_place() {
            self.room.release_reserve_if_short();
        }

        self.room.use_all();
        self.patience.set(BUSY_TIMEOUT);
    }

    /// Returns whether the files that this has open are the ones in the state folder.
    pub fn is_in_place(&self) -> bool {
        self.placement.is_whole()
    }

    /// Writes the store into its folder again, from the files that this still has open.
    ///
    /// Another database that has been put there is moved aside, under a name made from `stamp`.
    /// Returns where that is.
    pub fn write_again(&mut self, stamp: &str) -> Result<Option<PathBuf>> {
        self.room.check_for_copy(&self.db)?;
        files::write_copy(&self.db, &self.folder)?;

        let mut aside = None;
        if self.placement.is_replaced() {
            aside = Some(files::set_aside(
                &self.folder,
                &format!("replaced-{stamp}.db"),
            )?);
        }

        files::put_copy_in_place(&self.folder)?;
        *self = Self::open_writer(&self.folder)?;

        Ok(aside)
    }

    /// Makes a write of about this size, unless it would be lost or would fill the disk.
    fn write<T>(
        &self,
        bytes: u64,
        write: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreFailure> {
        self.check_in_place()?;

        self.room.make_for(bytes, &self.db)?;

        self.db.busy_timeout(self.patience.get())?;
        let written = write(&self.db).map_err(StoreFailure::from);

        if matches!(written, Err(StoreFailure::Locked)) {
            self.patience.set(Duration::ZERO);
        } else {
            self.patience.set(WRITE_PATIENCE);
        }

        written
    }

    fn check_in_place(&self) -> Result<(), StoreFailure> {
        if self.is_in_place() {
            Ok(())
        } else {
            Err(StoreFailure::Removed)
        }
    }

    fn over(db: Database, format: Format, folder: &Path) -> Self {
        Self {
            db,
            format,
            folder: folder.to_owned(),
            placement: Placement::note(folder),
            room: DiskRoom::new(folder),
            patience: Cell::new(WRITE_PATIENCE),
            prunable_from: Cell::new(0),
        }
    }

    /// Opens a reader, and proves that the store fits by checking its tables and loading them.
    fn read_and_load(folder: &Path) -> Result<Option<(Self, Saved)>, ReadError> {
        let Some(store) = Self::open_reader(folder)? else {
            return Ok(None);
        };

        format::check_tables(&store.db, store.format)?;
        let saved = tables::load(&store.db)?;

        Ok(Some((store, saved)))
    }

    fn open_reader(folder: &Path) -> Result<Option<Self>, ReadError> {
        if !folder.join(STORE_FILE).exists() {
            return Ok(None);
        }

        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = connect(folder, flags).map_err(ReadError::Unreadable)?;

        // One transaction, because a supervisor may be creating or migrating the store just now.
        let transaction = db.unchecked_transaction()?;
        let Some(format) = Format::of(&transaction)? else {
            return Ok(None);
        };
        format::migrate_copies(&transaction, format)?;
        transaction.commit()?;

        Ok(Some(Self::over(db, format, folder)))
    }

    fn back_up_and_migrate(folder: &Path, from: Format) -> Result<Self> {
        let backup = files::back_up(folder, from.number())?;
        info!(backup = %backup.display(), "backed up the store");

        let migrated = Self::open_writer(folder);

        if migrated.is_ok() {
            info!(
                from = from.number(),
                to = Format::CURRENT.number(),
                "migrated the store"
            );
        } else if let Ok(Some(reader)) = Self::open_reader(folder)
            && reader.format == from
        {
            // Nothing has changed, and every further try would leave another copy.
            files::discard_backup(&backup);
        }

        migrated
    }

    /// Opens the store to write it, creating or migrating it as need be.
    fn open_writer(folder: &Path) -> Result<Self> {
        let db = connect_writer(folder).with_context(|| {
            let path = folder.join(STORE_FILE);
            format!("cannot open the store {}", path.display())
        })?;

        Ok(Self::over(db, Format::CURRENT, folder))
    }
}

fn connect(folder: &Path, flags: OpenFlags) -> Result<Database> {
    let db = open_database(folder, STORE_FILE, flags)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);

    Ok(db)
}

fn connect_writer(folder: &Path) -> Result<Database> {
    let mut db = connect(folder, OpenFlags::default())?;
    let is_empty = Format::of(&db)?.is_none();

    // An empty store has nothing to lose, and syncing it would be most of the first start.
    if is_empty {
        db.execute_batch("PRAGMA synchronous = OFF")?;
    }

    db.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA journal_size_limit = 16777216;
         PRAGMA cache_size = -1024",
    )?;

    if is_empty {
        format::create(&db)?;
    } else {
        format::migrate(&mut db.db)?;
    }

    db.execute_batch(
        "PRAGMA synchronous = NORMAL;
         PRAGMA wal_autocheckpoint = 16000",
    )?;

    Ok(db)
}
