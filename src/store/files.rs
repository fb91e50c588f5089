//! The store's files in the state folder: their names, backing them up and moving them aside.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::OpenFlags;
use tracing::warn;

use crate::model::Problem;
use crate::os::open_database;

pub const STORE_FILE: &str = "dogwatch.db";

/// A backup's name until it is whole. It is fixed, so that a crash leaves at most one behind.
const PARTIAL_BACKUP: &str = "backup.partial";

/// What SQLite adds to a database's name for its write-ahead log.
const WAL: &str = "-wal";

/// The suffixes of all of a database's files. The database is last, so that its log is never left
/// behind for a new database to find.
const SUFFIXES: [&str; 3] = [WAL, "-shm", ""];

/// Only the owner may read a backup.
const PRIVATE: u32 = 0o600;

/// Moves a damaged store out of the way, untouched, and returns where it is.
pub fn set_aside(folder: &Path, stamp: &str) -> Result<PathBuf> {
    let name = format!("damaged-{stamp}.db");

    for suffix in SUFFIXES {
        let from = folder.join(format!("{STORE_FILE}{suffix}"));
        let to = folder.join(format!("{name}{suffix}"));

        if from.exists() {
            fs::rename(&from, to)
                .with_context(|| format!("cannot move the damaged store {}", from.display()))?;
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
    for suffix in SUFFIXES {
        let path = folder.join(format!("{PARTIAL_BACKUP}{suffix}"));

        if let Err(error) = fs::remove_file(path)
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error);
        }
    }

    Ok(())
}
