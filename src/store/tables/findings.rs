//! The `findings` table: each agent's queue.

use rusqlite::{Connection, Row, params};

use crate::model::FindingRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "findings",
    key: &["agent", "id"],
};

const SELECT: &str = "
    SELECT agent, id, scanner, action, target, title, priority, cost, budget, moves, extra,
           state, attempts, why, queued_at, place, not_before, tried_at, failed_at, handled_at
    FROM findings";

const INSERT: &str = "
    INSERT OR REPLACE INTO findings (
        agent, id, scanner, action, target, title, priority, cost, budget, moves, extra, state,
        attempts, why, queued_at, place, not_before, tried_at, failed_at, handled_at
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<FindingRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<FindingRow> {
    Ok(FindingRow {
        agent: row.get("agent")?,
        id: row.get("id")?,
        scanner: row.get("scanner")?,
        action: row.get("action")?,
        target: row.get("target")?,
        title: row.get("title")?,
        priority: get_json(row, "priority")?,
        cost: get_json(row, "cost")?,
        budget: row.get("budget")?,
        moves: row.get("moves")?,
        extra: get_json(row, "extra")?,
        state: row.get("state")?,
        attempts: row.get("attempts")?,
        why: row.get("why")?,
        queued_at: get_time(row, "queued_at")?,
        place: row.get("place")?,
        not_before: get_optional_time(row, "not_before")?,
        tried_at: get_optional_time(row, "tried_at")?,
        failed_at: get_optional_time(row, "failed_at")?,
        handled_at: get_optional_time(row, "handled_at")?,
        unmasked: None,
    })
}

pub fn put(db: &Connection, finding: &FindingRow) -> rusqlite::Result<()> {
    let FindingRow {
        agent,
        id,
        scanner,
        action,
        target,
        title,
        priority,
        cost,
        budget,
        moves,
        extra,
        state,
        attempts,
        why,
        queued_at,
        place,
        not_before,
        tried_at,
        failed_at,
        handled_at,
        // It holds secrets, and is never stored.
        unmasked: _,
    } = finding;

    db.prepare_cached(INSERT)?.execute(params![
        agent,
        id,
        scanner,
        action,
        target,
        title,
        Json(priority),
        Json(cost),
        budget,
        moves,
        Json(extra),
        state,
        attempts,
        why,
        time_text(*queued_at),
        place,
        not_before.map(time_text),
        tried_at.map(time_text),
        failed_at.map(time_text),
        handled_at.map(time_text),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, finding: &FindingRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM findings WHERE agent = ? AND id = ?")?;
    delete.execute(params![finding.agent, finding.id])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM findings WHERE agent = ?", [agent])?;

    Ok(())
}
