//! The `event_ids` table: hashes of each agent's latest event ids, by which repeats are known.
//!
//! A row holds one commit's hashes, and `upto` counts the agent's hashes through that row.

use rusqlite::{Connection, Row, params};

use crate::model::{EventIds, limits};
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
    let bytes: Vec<u8> = row.get("hashes")?;
    let (chunks, _) = bytes.as_chunks();
    let hashes = chunks.iter().copied().map(u64::from_le_bytes).collect();

    Ok(EventIds {
        agent: row.get("agent")?,
        hashes,
    })
}

/// Adds an agent's newest hashes, and drops the rows that they push over the limit.
pub fn add(db: &Connection, ids: &EventIds) -> rusqlite::Result<()> {
    let EventIds { agent, hashes } = ids;

    let count_before: usize = db
        .prepare_cached("SELECT coalesce(max(upto), 0) FROM event_ids WHERE agent = ?")?
        .query_row([agent], |row| row.get(0))?;

    let upto = count_before + hashes.len();
    let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
    db.prepare_cached("INSERT INTO event_ids (agent, upto, hashes) VALUES (?, ?, ?)")?
        .execute(params![agent, upto, bytes])?;

    let last_dropped = upto.saturating_sub(limits::EVENT_IDS);
    db.prepare_cached("DELETE FROM event_ids WHERE agent = ? AND upto <= ?")?
        .execute(params![agent, last_dropped])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM event_ids WHERE agent = ?", [agent])?;

    Ok(())
}
