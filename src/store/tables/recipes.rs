//! The `recipes` table: what `run` was given for an agent. A prompt may be long, so it is kept apart
//! from the agent's row, which is written at every event.

use rusqlite::{Connection, Row, params};

use crate::model::RecipeRow;
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "recipes",
    key: &["agent"],
};

const SELECT: &str = "SELECT agent, recipe FROM recipes";

const INSERT: &str = "INSERT OR REPLACE INTO recipes (agent, recipe) VALUES (?, ?)";

pub fn load(db: &Connection) -> Result<Vec<RecipeRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<RecipeRow> {
    Ok(RecipeRow {
        agent: row.get("agent")?,
        recipe: get_json(row, "recipe")?,
    })
}

pub fn put(db: &Connection, row: &RecipeRow) -> rusqlite::Result<()> {
    let RecipeRow { agent, recipe } = row;

    db.prepare_cached(INSERT)?
        .execute(params![agent, Json(recipe)])?;

    Ok(())
}

pub fn delete(db: &Connection, row: &RecipeRow) -> rusqlite::Result<()> {
    forget_agent(db, &row.agent)
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM recipes WHERE agent = ?", [agent])?;

    Ok(())
}
