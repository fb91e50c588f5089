//! The `phone_notices` table: the pauses whose notices ntfy has been sent.

use rusqlite::{Connection, Row, params};

use crate::model::PhoneNoticeRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "phone_notices",
    key: &["pause"],
};

const SELECT: &str = "SELECT pause, sequence_id, topics_sha256, buttons FROM phone_notices";

const INSERT: &str = "
    INSERT OR REPLACE INTO phone_notices (pause, sequence_id, topics_sha256, buttons)
    VALUES (?, ?, ?, ?)";

const DELETE: &str = "DELETE FROM phone_notices WHERE pause = ?";

pub fn load(db: &Connection) -> Result<Vec<PhoneNoticeRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<PhoneNoticeRow> {
    Ok(PhoneNoticeRow {
        pause: row.get("pause")?,
        sequence_id: row.get("sequence_id")?,
        topics_sha256: row.get("topics_sha256")?,
        buttons: get_json(row, "buttons")?,
    })
}

pub fn put(db: &Connection, notice: &PhoneNoticeRow) -> rusqlite::Result<()> {
    let PhoneNoticeRow {
        pause,
        sequence_id,
        topics_sha256,
        buttons,
    } = notice;

    db.prepare_cached(INSERT)?.execute(params![
        pause,
        sequence_id,
        topics_sha256,
        Json(buttons)
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, notice: &PhoneNoticeRow) -> rusqlite::Result<()> {
    db.prepare_cached(DELETE)?.execute([notice.pause])?;

    Ok(())
}
