//! Keeps the store bounded, in steps small enough that no pause waits on one.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::model::{Calendar, Time, limits};

const ROWS_AT_ONCE: usize = 2_000;

impl Store {
    /// Drops some of what is older than `cutoff`, or over the size limit. Returns whether there may be more.
    pub fn prune(&self, cutoff: Time, calendar: &Calendar) -> Result<bool> {
        let db = self.db.unchecked_transaction()?;
        let pragma = |name: &str| db.pragma_query_value(None, name, |row| row.get::<_, u64>(0));
        let is_full = (pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?
            > limits::STORE_BYTES;
        // The last event stays, so that `seq` never starts again.
        let mut pruned = db.execute(
            "DELETE FROM events WHERE seq IN (SELECT seq FROM events ORDER BY seq LIMIT ?) \
             AND seq < (SELECT max(seq) FROM events) AND (? OR at < ?)",
            params![ROWS_AT_ONCE, is_full, cutoff.timestamp_millis()],
        )?;
        pruned += db.execute(
            "DELETE FROM moments WHERE at < min(?, (SELECT min(at) FROM moments) + 3600)",
            [calendar.start_of(calendar.day_of(cutoff)).timestamp()],
        )?;
        for (table, end) in [("runs", "ended_at"), ("pauses", "closed_at")] {
            let old = format!(
                "SELECT id FROM {table} WHERE {end} < ?1 AND id <= (SELECT max(id) FROM {table}) - ?2 LIMIT ?3"
            );
            let delete = format!("DELETE FROM {table} WHERE id IN ({old})");
            pruned += db.execute(
                &delete,
                params![cutoff.to_rfc3339(), limits::HISTORY, ROWS_AT_ONCE],
            )?;
        }
        db.execute(
            "DELETE FROM tails WHERE run > 0 AND run < (SELECT run FROM tails ORDER BY run DESC LIMIT 1 OFFSET ?)",
            [limits::HISTORY],
        )?;
        db.commit()?;
        Ok(pruned > 0)
    }
}
