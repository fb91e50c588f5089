//! The `days` table: totals by day, which are kept for good.

use chrono::NaiveDate;
use rusqlite::{Connection, params};

use super::tally;
use crate::model::Tally;
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "days",
    key: tally::KEY,
};

/// The cast saturates, where the bare sum would turn into a float.
const ADD: &str = "
    INSERT INTO days (day, agent, kind, name, amount) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET amount = CAST(amount + excluded.amount AS INTEGER)";

const REPLACE: &str = "
    INSERT OR REPLACE INTO days (day, agent, kind, name, amount) VALUES (?, ?, ?, ?, ?)";

/// Returns the totals of the latest days that have any, since the last may be a wrong clock's.
pub fn load(db: &Connection) -> Result<Vec<Tally>, ReadError> {
    let sql = "
        SELECT agent, kind, name, day, amount FROM days
        WHERE day IN (SELECT DISTINCT day FROM days ORDER BY day DESC LIMIT ?)";

    TABLE.select(db, sql, [Tally::DAYS_IN_MEMORY], tally::read)
}

/// Returns one day's totals.
pub fn on(db: &Connection, day: NaiveDate) -> Result<Vec<Tally>, ReadError> {
    let sql = "SELECT agent, kind, name, day, amount FROM days WHERE day = ?";

    TABLE.select(db, sql, [day.to_string()], tally::read)
}

/// Returns the totals of those days from `first` to `last` whose seconds have been pruned.
pub fn without_moments(
    db: &Connection,
    first: NaiveDate,
    last: NaiveDate,
) -> Result<Vec<Tally>, ReadError> {
    // Any word sorts after every date.
    let sql = "
        SELECT agent, kind, name, day, amount FROM days
        WHERE day BETWEEN ? AND ?
          AND day < coalesce((SELECT day FROM moments ORDER BY at LIMIT 1), 'never')";

    TABLE.select(db, sql, [first.to_string(), last.to_string()], tally::read)
}

/// Adds an amount to its day's total.
pub fn add(db: &Connection, tally: &Tally) -> rusqlite::Result<()> {
    write(db, ADD, tally)
}

/// Makes an amount its day's total.
pub fn replace(db: &Connection, tally: &Tally) -> rusqlite::Result<()> {
    write(db, REPLACE, tally)
}

fn write(db: &Connection, sql: &str, tally: &Tally) -> rusqlite::Result<()> {
    let Tally {
        agent,
        kind,
        name,
        day,
        amount,
    } = tally;

    let mut statement = db.prepare_cached(sql)?;
    statement.execute(params![
        day.to_string(),
        agent,
        kind,
        name,
        amount.millionths()
    ])?;

    Ok(())
}
