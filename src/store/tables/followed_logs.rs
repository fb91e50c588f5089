//! The `followed_logs` table: how far each agent's `log` has been read, and its recent errors.

use rusqlite::{Connection, Row, params};

use crate::model::FollowedLogRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "followed_logs",
    key: &["agent", "path"],
};

const SELECT: &str = "
    SELECT agent, path, cursor, last_line, streaks
    FROM followed_logs";

const INSERT: &str = "
    INSERT OR REPLACE INTO followed_logs (
        agent, path, cursor, last_line, streaks
    ) VALUES (?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<FollowedLogRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<FollowedLogRow> {
    Ok(FollowedLogRow {
        agent: row.get("agent")?,
        path: row.get("path")?,
        cursor: row.get("cursor")?,
        end: get_json(row, "last_line")?,
        streaks: get_json(row, "streaks")?,
    })
}

pub fn put(db: &Connection, row: &FollowedLogRow) -> rusqlite::Result<()> {
    let FollowedLogRow {
        agent,
        path,
        cursor,
        end,
        streaks,
    } = row;

    db.prepare_cached(INSERT)?
        .execute(params![agent, path, cursor, Json(end), Json(streaks)])?;

    Ok(())
}

pub fn delete(db: &Connection, row: &FollowedLogRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM followed_logs WHERE agent = ? AND path = ?")?;
    delete.execute(params![row.agent, row.path])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM followed_logs WHERE agent = ?", [agent])?;

    Ok(())
}
