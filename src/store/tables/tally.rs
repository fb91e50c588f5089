//! The columns that `days` and `moments` share. Their amounts are integer millionths.

use rusqlite::Row;

use crate::model::{Amount, Tally};
use crate::store::columns::time::get_day;

/// The columns that tell one total from another.
pub const KEY: &[&str] = &["day", "agent", "kind", "name"];

pub fn read(row: &Row<'_>) -> rusqlite::Result<Tally> {
    Ok(Tally {
        agent: row.get("agent")?,
        kind: row.get("kind")?,
        name: row.get("name")?,
        day: get_day(row, "day")?,
        amount: Amount::from_millionths(row.get("amount")?),
    })
}
