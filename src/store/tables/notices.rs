//! The `notices` table: what has yet to reach `[notify]` or `[report] url`.

use rusqlite::{Connection, Row, params};

use crate::model::NoticeRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "notices",
    key: &["place"],
};

const SELECT: &str = "SELECT matter, place, owed_since, failures FROM notices";

const INSERT: &str =
    "INSERT OR REPLACE INTO notices (matter, place, owed_since, failures) VALUES (?, ?, ?, ?)";

const DELETE: &str = "DELETE FROM notices WHERE matter = ?";

pub fn load(db: &Connection) -> Result<Vec<NoticeRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<NoticeRow> {
    Ok(NoticeRow {
        matter: get_json(row, "matter")?,
        place: row.get("place")?,
        owed_since: get_time(row, "owed_since")?,
        failures: row.get("failures")?,
    })
}

pub fn put(db: &Connection, notice: &NoticeRow) -> rusqlite::Result<()> {
    let NoticeRow {
        matter,
        place,
        owed_since,
        failures,
    } = notice;

    let values = params![Json(matter), place, time_text(*owed_since), failures];
    db.prepare_cached(INSERT)?.execute(values)?;

    Ok(())
}

pub fn delete(db: &Connection, notice: &NoticeRow) -> rusqlite::Result<()> {
    db.prepare_cached(DELETE)?.execute([Json(&notice.matter)])?;

    Ok(())
}
