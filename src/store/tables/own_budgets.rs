//! The `own_budgets` table: budgets that agents keep themselves.

use rusqlite::{Connection, Row, params};

use crate::model::OwnBudgetRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "own_budgets",
    key: &["agent", "id"],
};

const SELECT: &str = "
    SELECT agent, id, budget, updated_at
    FROM own_budgets";

const INSERT: &str = "
    INSERT OR REPLACE INTO own_budgets (
        agent, id, budget, updated_at
    ) VALUES (?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<OwnBudgetRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<OwnBudgetRow> {
    Ok(OwnBudgetRow {
        agent: row.get("agent")?,
        id: row.get("id")?,
        budget: get_json(row, "budget")?,
        updated_at: get_time(row, "updated_at")?,
    })
}

pub fn put(db: &Connection, own_budget: &OwnBudgetRow) -> rusqlite::Result<()> {
    let OwnBudgetRow {
        agent,
        id,
        budget,
        updated_at,
    } = own_budget;

    db.prepare_cached(INSERT)?
        .execute(params![agent, id, Json(budget), time_text(*updated_at)])?;

    Ok(())
}

pub fn delete(db: &Connection, own_budget: &OwnBudgetRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM own_budgets WHERE agent = ? AND id = ?")?;
    delete.execute(params![own_budget.agent, own_budget.id])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM own_budgets WHERE agent = ?", [agent])?;

    Ok(())
}
