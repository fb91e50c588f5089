//! The store's files in the state folder: their names, backing them up, moving them aside and
//! writing them again.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use tracing::warn;

use crate::model::{Problem, StoreFailure};
use crate::os::open_database;

pub const STORE_FILE: &str = "dogwatch.db";

/// A backup's name until it is whole. It is fixed, so that a crash leaves at most one behind.
const PARTIAL_BACKUP: &str = "backup.partial";

/// What SQLite adds to a database's name for its write-ahead log.
pub const WAL: &str = "-wal";

/// The same for the index of that log.
const SHARED_MEMORY: &str = "-shm";

/// The suffixes of all of a database's files. The database is last, so that its log is never left
/// behind for a new database to find.
pub const SUFFIXES: [&str; 3] = [WAL, SHARED_MEMORY, ""];

/// Only the owner may read a backup.
const PRIVATE: u32 = 0o600;

/// Moves a store out of the way, untouched, and returns where it is.
pub fn set_aside(folder: &Path, name: &str) -> Result<PathBuf> {
    for suffix in SUFFIXES {
        let from = folder.join(format!("{STORE_FILE}{suffix}"));
        let to = folder.join(format!("{name}{suffix}"));

        if from.exists() {
            fs::rename(&from, to)
                .with_context(|| format!("cannot move the store {}", from.display()))?;
        }
    }

    Ok(folder.join(name))
}

/// Copies the store to one new file, and returns its path. The store is only read.
///
/// The caller holds the folder's lock, so nothing writes meanwhile. It must have no connection
/// open: closing a file drops every lock that the process has on it.
pub fn back_up(folder: &Path, format: usize) -> Result<PathBuf, Problem> {
    let backup = unused_backup_path(folder, format);

    let Err(cause) = write_backup(folder, &backup) else {
        return Ok(backup);
    };

    if let Err(error) = remove_partial_backup(folder) {
        warn!(%error, "cannot remove a partial backup");
    }

    let what = format!(
        "the store {} must be migrated from format {format}, and cannot first be backed up to {} ({})",
        folder.join(STORE_FILE).display(),
        backup.display(),
        cause.root_cause()
    );

    Err(Problem::new(what).with_help(
        "it has been left untouched; see that the state folder can be written \
         and has room for a copy of the store, and run the command again",
    ))
}

/// Writes all that a connection holds to a new file, which [`put_copy_in_place`] makes the store.
pub fn write_copy(db: &Connection, folder: &Path) -> Result<()> {
    const EVERY_PAGE: i32 = -1;

    remove_partial_backup(folder)?;

    let mut copy = open_database(folder, PARTIAL_BACKUP, OpenFlags::default())?;
    let step = Backup::new(db, &mut copy.db)?.step(EVERY_PAGE)?;
    ensure!(step == StepResult::Done, StoreFailure::Locked);

    let health: String = copy.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(
        health == "ok",
        "it was overwritten, and what is left is damaged"
    );

    Ok(())
}

/// Makes the copy the folder's store, and removes what is left of the one that it was made from.
///
/// After a crash between the two, the old write-ahead log only repeats what the copy has.
pub fn put_copy_in_place(folder: &Path) -> io::Result<()> {
    let store = folder.join(STORE_FILE);
    let remove_old_log = || remove_files(folder, STORE_FILE, &[WAL, SHARED_MEMORY]);

    if store.exists() {
        fs::rename(folder.join(PARTIAL_BACKUP), store)?;
        remove_old_log()?;
    } else {
        // Without its database the log is of no use, and a reader must not find it beside the copy.
        remove_old_log()?;
        fs::rename(folder.join(PARTIAL_BACKUP), store)?;
    }

    File::open(folder)?.sync_all()
}

/// Removes a backup that was made for a migration which then did not happen.
pub fn discard_backup(backup: &Path) {
    if let Err(error) = fs::remove_file(backup) {
        warn!(%error, "cannot remove a needless backup");
    }
}

/// Returns `format-1.backup.db`, or if that is taken `format-1.backup-2.db`, and so on.
fn unused_backup_path(folder: &Path, format: usize) -> PathBuf {
    let mut path = folder.join(format!("format-{format}.backup.db"));
    let mut number = 1;

    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("format-{format}.backup-{number}.db"));
    }

    path
}

/// Copies files rather than rows, which is many times faster for a store of gigabytes.
fn write_backup(folder: &Path, backup: &Path) -> Result<()> {
    let partial = folder.join(PARTIAL_BACKUP);

    remove_partial_backup(folder)?;
    copy_privately(&folder.join(STORE_FILE), &partial)?;

    // After a crash, the latest commits are only in the write-ahead log.
    let wal = folder.join(format!("{STORE_FILE}{WAL}"));
    if wal.exists() {
        copy_privately(&wal, &folder.join(format!("{PARTIAL_BACKUP}{WAL}")))?;

        let copy = open_database(folder, PARTIAL_BACKUP, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        copy.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    }

    File::open(&partial)?.sync_all()?;
    fs::rename(&partial, backup)?;
    File::open(folder)?.sync_all()?;

    Ok(())
}

fn copy_privately(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let mut copy = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(PRIVATE)
        .open(to)?;

    io::copy(&mut original, &mut copy)?;

    Ok(())
}

fn remove_partial_backup(folder: &Path) -> io::Result<()> {
    remove_files(folder, PARTIAL_BACKUP, &SUFFIXES)
}

/// Removes those of a database's files that are there.
fn remove_files(folder: &Path, name: &str, suffixes: &[&str]) -> io::Result<()> {
    for suffix in suffixes {
        let path = folder.join(format!("{name}{suffix}"));

        if let Err(error) = fs::remove_file(path)
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error);
        }
    }

    Ok(())
}
