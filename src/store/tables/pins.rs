//! The `pins` table: each pinned file as it was last approved.

use rusqlite::{Connection, Row, params};

use crate::model::PinRow;
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "pins",
    key: &["agent", "path"],
};

const SELECT: &str = "
    SELECT agent, path, sha256, text
    FROM pins";

const INSERT: &str = "
    INSERT OR REPLACE INTO pins (
        agent, path, sha256, text
    ) VALUES (?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<PinRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<PinRow> {
    Ok(PinRow {
        agent: row.get("agent")?,
        path: row.get("path")?,
        sha256: row.get("sha256")?,
        text: row.get("text")?,
    })
}

pub fn put(db: &Connection, pin: &PinRow) -> rusqlite::Result<()> {
    let PinRow {
        agent,
        path,
        sha256,
        text,
    } = pin;

    db.prepare_cached(INSERT)?
        .execute(params![agent, path, sha256, text])?;

    Ok(())
}

pub fn delete(db: &Connection, pin: &PinRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM pins WHERE agent = ? AND path = ?")?;
    delete.execute(params![pin.agent, pin.path])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM pins WHERE agent = ?", [agent])?;

    Ok(())
}
