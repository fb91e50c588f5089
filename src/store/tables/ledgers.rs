//! The `ledgers` table: what has been charged to each configured budget.

use rusqlite::{Connection, Row, params};

use crate::model::LedgerRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "ledgers",
    key: &["name"],
};

const SELECT: &str = "
    SELECT name, unit, recent, day, day_ends, month, month_ends, total
    FROM ledgers";

const INSERT: &str = "
    INSERT OR REPLACE INTO ledgers (
        name, unit, recent, day, day_ends, month, month_ends, total
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<LedgerRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<LedgerRow> {
    Ok(LedgerRow {
        name: row.get("name")?,
        unit: row.get("unit")?,
        recent: get_json(row, "recent")?,
        day: get_json(row, "day")?,
        day_ends: get_time(row, "day_ends")?,
        month: get_json(row, "month")?,
        month_ends: get_time(row, "month_ends")?,
        total: get_json(row, "total")?,
    })
}

pub fn put(db: &Connection, ledger: &LedgerRow) -> rusqlite::Result<()> {
    let LedgerRow {
        name,
        unit,
        recent,
        day,
        day_ends,
        month,
        month_ends,
        total,
    } = ledger;

    db.prepare_cached(INSERT)?.execute(params![
        name,
        unit,
        Json(recent),
        Json(day),
        time_text(*day_ends),
        Json(month),
        time_text(*month_ends),
        Json(total),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, ledger: &LedgerRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM ledgers WHERE name = ?")?;
    delete.execute([&ledger.name])?;

    Ok(())
}
