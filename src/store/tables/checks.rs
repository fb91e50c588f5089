//! The `checks` table: the latest result of each health check.

use rusqlite::{Connection, Row, params};

use crate::model::CheckRow;
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "checks",
    key: &["name"],
};

const SELECT: &str = "
    SELECT name, ok, detail, checked_at, failing_since, heal_fault, told_failing
    FROM checks";

const INSERT: &str = "
    INSERT OR REPLACE INTO checks (
        name, ok, detail, checked_at, failing_since, heal_fault, told_failing
    ) VALUES (?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<CheckRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<CheckRow> {
    Ok(CheckRow {
        name: row.get("name")?,
        ok: row.get("ok")?,
        detail: row.get("detail")?,
        checked_at: get_optional_time(row, "checked_at")?,
        failing_since: get_optional_time(row, "failing_since")?,
        heal_fault: row.get("heal_fault")?,
        told_failing: row.get("told_failing")?,
    })
}

pub fn put(db: &Connection, check: &CheckRow) -> rusqlite::Result<()> {
    let CheckRow {
        name,
        ok,
        detail,
        checked_at,
        failing_since,
        heal_fault,
        told_failing,
    } = check;

    db.prepare_cached(INSERT)?.execute(params![
        name,
        ok,
        detail,
        checked_at.map(time_text),
        failing_since.map(time_text),
        heal_fault,
        told_failing,
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, check: &CheckRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM checks WHERE name = ?")?;
    delete.execute([&check.name])?;

    Ok(())
}
