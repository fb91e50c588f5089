//! The `event_ids` table: hashes of each agent's latest event ids, by which repeats are known.
//!
//! A row holds one commit's hashes, and `upto` counts the agent's hashes through that row.

use rusqlite::{Connection, Row, params};

use crate::model::{EventIds, limits};
use crate::store::columns::hashes::{get_hashes, hash_bytes};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "event_ids",
    key: &["agent", "upto"],
};

/// Returns each agent's hashes, oldest first.
pub fn load(db: &Connection) -> Result<Vec<EventIds>, ReadError> {
    let sql = "SELECT agent, upto, hashes FROM event_ids ORDER BY agent, upto";

    TABLE.select(db, sql, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<EventIds> {
    Ok(EventIds {
        agent: row.get("agent")?,
        hashes: get_hashes(row, "hashes")?,
    })
}

/// Adds an agent's newest hashes, and drops the rows that they push over the limit.
pub fn add(db: &Connection, ids: &EventIds) -> rusqlite::Result<()> {
    let EventIds { agent, hashes } = ids;

    let count_before: usize = db
        .prepare_cached("SELECT coalesce(max(upto), 0) FROM event_ids WHERE agent = ?")?
        .query_row([agent], |row| row.get(0))?;

    let upto = count_before + hashes.len();
    db.prepare_cached("INSERT INTO event_ids (agent, upto, hashes) VALUES (?, ?, ?)")?
        .execute(params![agent, upto, hash_bytes(hashes)])?;

    let last_dropped = upto.saturating_sub(limits::EVENT_IDS);
    db.prepare_cached("DELETE FROM event_ids WHERE agent = ? AND upto <= ?")?
        .execute(params![agent, last_dropped])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM event_ids WHERE agent = ?", [agent])?;

    Ok(())
}
