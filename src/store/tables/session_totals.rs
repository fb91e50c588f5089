//! The `session_totals` table: each session's running totals, as far as they have been booked.

use rusqlite::{Connection, Row, params};

use crate::model::{Amount, SessionTotalRow};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "session_totals",
    key: &["session", "unit"],
};

const SELECT: &str = "
    SELECT session, unit, amount, tokens, updated_at
    FROM session_totals";

const INSERT: &str = "
    INSERT OR REPLACE INTO session_totals (
        session, unit, amount, tokens, updated_at
    ) VALUES (?, ?, ?, ?, ?)";

const DELETE: &str = "DELETE FROM session_totals WHERE session = ? AND unit = ?";

pub fn load(db: &Connection) -> Result<Vec<SessionTotalRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<SessionTotalRow> {
    Ok(SessionTotalRow {
        session: row.get("session")?,
        unit: row.get("unit")?,
        amount: Amount::from_millionths(row.get("amount")?),
        tokens: get_json(row, "tokens")?,
        updated_at: get_time(row, "updated_at")?,
    })
}

pub fn put(db: &Connection, total: &SessionTotalRow) -> rusqlite::Result<()> {
    let SessionTotalRow {
        session,
        unit,
        amount,
        tokens,
        updated_at,
    } = total;

    db.prepare_cached(INSERT)?.execute(params![
        session,
        unit,
        amount.millionths(),
        Json(tokens),
        time_text(*updated_at),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, total: &SessionTotalRow) -> rusqlite::Result<()> {
    db.prepare_cached(DELETE)?
        .execute(params![total.session, total.unit])?;

    Ok(())
}
