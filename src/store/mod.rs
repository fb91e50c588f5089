//! The SQLite store. Tables hold state, and the log is history.

mod log;
mod prune;
mod read;
mod table;
mod write;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
pub use log::{LogFilter, LogLine};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rusqlite_migration::{M, Migrations};

use crate::model::Saved;
use crate::os::{Database, open_database};

/// Append only: a store's format version is the number of these that it has had.
const MIGRATIONS: &[M<'static>] = &[M::up(include_str!("migrations/1.sql"))];
const FILE: &str = "dogwatch.db";

pub struct Store {
    db: Database,
    tables: table::Tables,
}

impl Store {
    /// Opens the folder's store for the supervisor, and loads it. One that is damaged is moved aside untouched.
    pub fn open(folder: &Path, stamp: &str) -> Result<(Self, Saved)> {
        let path = folder.join(FILE);
        // A reader changes nothing, so it goes first.
        let saved = match Self::read_and_load(folder) {
            Err(error) if is_damage(&error) => {
                let aside = set_aside(&path, stamp)?;
                bail!(
                    "the store was damaged ({}), and has been moved untouched to {}\n\
                     help: run the command again to start with an empty store, in which budgets count from zero; \
                     `sqlite3 FILE .recover` may salvage the old one",
                    error.root_cause(),
                    aside.display()
                );
            }
            read => read?.map(|(_, saved)| saved),
        };
        let store = Self::create(folder)
            .with_context(|| format!("cannot open the store {}", path.display()))?;
        Ok((store, saved.unwrap_or_default()))
    }

    fn create(folder: &Path) -> Result<Self> {
        let mut db = open_database(folder, FILE, OpenFlags::default())?;
        db.busy_timeout(Duration::from_secs(2))?;
        // An empty store has nothing to lose, and syncing it would be most of the first start.
        if version(&db)? == 0 {
            db.execute_batch("PRAGMA synchronous = OFF")?;
        }
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -1024",
        )?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut db.db)?;
        db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16000")?;
        Self::over(db)
    }

    /// The store and its rows, for a command that finds no supervisor.
    pub fn read_whole(folder: &Path) -> Result<Option<(Self, Saved)>> {
        Self::read_and_load(folder).map_err(|error| match is_damage(&error) {
            true => anyhow!(
                "the store {} is damaged ({})\nhelp: `dogwatch up` moves it aside untouched, and says how to go on",
                folder.join(FILE).display(),
                error.root_cause()
            ),
            false => error,
        })
    }

    fn read_and_load(folder: &Path) -> Result<Option<(Self, Saved)>> {
        let Some(store) = Self::read(folder)? else {
            return Ok(None);
        };
        let saved = store.load()?;
        Ok(Some((store, saved)))
    }

    /// Opens the folder's store only to read it, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let open = || -> Result<Option<Self>> {
            let db = open_database(
                folder,
                FILE,
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            db.busy_timeout(Duration::from_secs(2))?;
            match version(&db)? {
                0 => Ok(None),
                found if found > MIGRATIONS.len() => Err(anyhow!(
                    "it was written by a newer dogwatch (format {found}; this one reads up to {})\n\
                     help: upgrade dogwatch, or use another --state-dir",
                    MIGRATIONS.len()
                )),
                _ => Self::over(db).map(Some),
            }
        };
        open().with_context(|| format!("cannot read the store {}", path.display()))
    }

    /// Moves the write-ahead log into the store, beside its writer. Later passes take what came during earlier ones.
    pub fn checkpoint(folder: &Path) -> Result<()> {
        let db = open_database(folder, FILE, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        db.execute_batch("PRAGMA synchronous = NORMAL")?;
        (0..3).try_for_each(|_| Ok(db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?))
    }

    fn over(db: Database) -> Result<Self> {
        db.set_prepared_statement_cache_capacity(40);
        Ok(Self {
            tables: table::Tables::default(),
            db,
        })
    }
}

fn version(db: &Connection) -> rusqlite::Result<usize> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn is_damage(error: &anyhow::Error) -> bool {
    let code = error
        .downcast_ref::<rusqlite::Error>()
        .and_then(rusqlite::Error::sqlite_error_code);
    matches!(
        code,
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
    ) || error.is::<serde_json::Error>()
}

fn set_aside(path: &Path, stamp: &str) -> Result<PathBuf> {
    let aside = path.with_file_name(format!("damaged-{stamp}.db"));
    for suffix in ["-wal", "-shm", ""] {
        let [from, to] =
            [path, &aside].map(|path| PathBuf::from(format!("{}{suffix}", path.display())));
        if from.exists() {
            std::fs::rename(&from, to)
                .with_context(|| format!("cannot move the damaged store {}", from.display()))?;
        }
    }
    Ok(aside)
}
