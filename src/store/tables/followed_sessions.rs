//! The `followed_sessions` table: how far each discovered session's logs have been taken in.

use rusqlite::{Connection, Row, params};

use crate::model::FollowedSessionRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "followed_sessions",
    key: &["session"],
};

const SELECT: &str = "SELECT session, positions, updated_at FROM followed_sessions";

const INSERT: &str =
    "INSERT OR REPLACE INTO followed_sessions (session, positions, updated_at) VALUES (?, ?, ?)";

const DELETE: &str = "DELETE FROM followed_sessions WHERE session = ?";

pub fn load(db: &Connection) -> Result<Vec<FollowedSessionRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<FollowedSessionRow> {
    Ok(FollowedSessionRow {
        session: row.get("session")?,
        positions: get_json(row, "positions")?,
        updated_at: get_time(row, "updated_at")?,
    })
}

pub fn put(db: &Connection, followed: &FollowedSessionRow) -> rusqlite::Result<()> {
    let FollowedSessionRow {
        session,
        positions,
        updated_at,
    } = followed;

    db.prepare_cached(INSERT)?.execute(params![
        session,
        Json(positions),
        time_text(*updated_at)
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, followed: &FollowedSessionRow) -> rusqlite::Result<()> {
    db.prepare_cached(DELETE)?.execute([&followed.session])?;

    Ok(())
}
