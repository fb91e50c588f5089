//! The `moments` table: totals by the second, for as long as events are kept.

use rusqlite::{Connection, params};

use super::tally;
use crate::model::{Tally, Time};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "moments",
    key: tally::KEY,
};

/// The cast saturates, where the bare sum would turn into a float.
const ADD: &str = "
    INSERT INTO moments (at, agent, kind, name, day, amount) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET amount = CAST(amount + excluded.amount AS INTEGER)";

/// One step of pruning drops an hour, which is little enough that no pause waits on it.
const SECONDS_PRUNED_AT_ONCE: i64 = 3_600;

/// Returns what was counted from `since` to `until`, summed by day.
pub fn between(db: &Connection, since: Time, until: Time) -> Result<Vec<Tally>, ReadError> {
    let sql = "
        SELECT agent, kind, name, day, CAST(total(amount) AS INTEGER) AS amount FROM moments
        WHERE at >= ? AND at < ?
        GROUP BY agent, kind, name, day";

    // A period that ends now includes this second.
    let mut end = until.timestamp();
    if until.timestamp_subsec_nanos() > 0 {
        end += 1;
    }

    TABLE.select(db, sql, [since.timestamp(), end], tally::read)
}

/// Adds an amount to its second's total.
pub fn add(db: &Connection, at: Time, tally: &Tally) -> rusqlite::Result<()> {
    let Tally {
        agent,
        kind,
        name,
        day,
        amount,
    } = tally;

    let mut add = db.prepare_cached(ADD)?;
    add.execute(params![
        at.timestamp(),
        agent,
        kind,
        name,
        day.to_string(),
        amount.millionths()
    ])?;

    Ok(())
}

/// Drops the oldest of the totals from before `cutoff`. Returns how many.
pub fn prune(db: &Connection, cutoff: Time) -> rusqlite::Result<usize> {
    db.execute(
        "DELETE FROM moments WHERE at < min(?, (SELECT min(at) FROM moments) + ?)",
        [cutoff.timestamp(), SECONDS_PRUNED_AT_ONCE],
    )
}
