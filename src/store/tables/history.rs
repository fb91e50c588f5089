//! Pruning the tables that keep their latest rows however old those are: `runs` and `pauses`.

use rusqlite::{Connection, named_params};

use crate::model::{Time, limits};

/// A table whose rows have rising ids, and end.
pub struct HistoryTable {
    pub name: &'static str,
    /// The column that says when a row ended. It is null until then.
    pub end_column: &'static str,
}

impl HistoryTable {
    /// Drops up to `most` rows that ended before `cutoff`, but none of the latest. Returns how many.
    pub fn prune(&self, db: &Connection, cutoff: Time, most: usize) -> rusqlite::Result<usize> {
        let Self { name, end_column } = self;
        let sql = format!(
            "DELETE FROM {name} WHERE id IN (
                 SELECT id FROM {name}
                 WHERE {end_column} < :cutoff AND id <= (SELECT max(id) FROM {name}) - :kept
                 LIMIT :most
             )"
        );

        db.execute(
            &sql,
            named_params! {
                ":cutoff": cutoff.to_rfc3339(),
                ":kept": limits::HISTORY,
                ":most": most,
            },
        )
    }
}
