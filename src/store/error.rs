//! Why a store cannot be read or written, and what the operator is told about it.

use std::path::Path;

use anyhow::anyhow;
use rusqlite::ErrorCode;

use super::files::STORE_FILE;
use super::room;
use crate::model::{Problem, StoreFailure};

/// Why a store cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// SQLite says that the file is corrupt, or no database. Nothing else counts as damage.
    #[error(transparent)]
    Damaged(rusqlite::Error),

    #[error(transparent)]
    Misfit(#[from] Misfit),

    #[error("it was written by a newer dogwatch (format {found}; this one reads up to {known})")]
    Newer { found: usize, known: usize },

    /// A fault of the moment or the machine, such as a lock or a permission.
    #[error(transparent)]
    Unreadable(anyhow::Error),
}

/// How an intact store differs from what its format promises.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error(
        "it is an SQLite file that dogwatch did not make (it has a table `{table}`, and no format)"
    )]
    Foreign { table: String },

    #[error("its format, {0}, is not one of dogwatch's")]
    UnknownFormat(i64),

    #[error("it has no table `{table}`")]
    MissingTable { table: String },

    #[error("its table `{table}` has no column `{column}`")]
    MissingColumn { table: String, column: String },

    #[error("column `{column}` of its table `{table}` is {found}, and should be {expected}")]
    ChangedColumn {
        table: String,
        column: String,
        found: String,
        expected: String,
    },

    #[error(
        "column `{column}` of its table `{table}` cannot be read in the row with {key} ({why})"
    )]
    BadValue {
        table: &'static str,
        column: String,
        key: String,
        why: String,
    },

    #[error("it cannot be brought to format {format} ({why})")]
    FailedMigration { format: usize, why: String },
}

impl From<rusqlite::Error> for ReadError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error),
            _ => Self::Unreadable(error.into()),
        }
    }
}

impl From<rusqlite::Error> for StoreFailure {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl ReadError {
    /// Returns the error as the operator reads it: with the store's path, and any remedy.
    pub fn explain(self, folder: &Path) -> anyhow::Error {
        let cause = match self {
            Self::Damaged(cause) => anyhow!(cause),
            Self::Unreadable(cause) if room::is_nearly_full(folder) => anyhow!(
                Problem::new(format!("its disk is full ({cause})"))
                    .with_help("free space in the state folder")
            ),
            Self::Unreadable(cause) => cause,
            Self::Misfit(misfit) => anyhow!(Problem::new(misfit.to_string()).with_help(
                "it has been left untouched; undo the change or put back a backup, \
                 or move it away to start with an empty store, in which budgets count from zero",
            )),
            Self::Newer { .. } => anyhow!(
                Problem::new(self.to_string())
                    .with_help("upgrade dogwatch, or use another --state-dir")
            ),
        };

        let path = folder.join(STORE_FILE);
        cause.context(format!("cannot read the store {}", path.display()))
    }
}

/// Tells of a damaged store that the supervisor has moved to `aside`.
pub fn moved_aside(cause: rusqlite::Error, aside: &Path) -> Problem {
    let what = format!(
        "the store was damaged ({}), and has been moved untouched to {}",
        anyhow!(cause).root_cause(),
        aside.display()
    );

    Problem::new(what).with_help(
        "run the command again to start with an empty store, in which budgets count from zero; \
         `sqlite3 FILE .recover` may salvage the old one",
    )
}

/// Tells of a damaged store that a reading command has found, and left where it is.
pub fn still_in_place(cause: rusqlite::Error, folder: &Path) -> Problem {
    let what = format!(
        "the store {} is damaged ({})",
        folder.join(STORE_FILE).display(),
        anyhow!(cause).root_cause()
    );

    Problem::new(what).with_help("`dogwatch up` moves it aside untouched, and says how to go on")
}
