//! The `metrics` table: the latest reading of each agent's metrics.

use rusqlite::{Connection, Row, params};

use crate::model::{MetricOrigin, MetricRow};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "metrics",
    key: &["agent", "name"],
};

const SELECT: &str = "
    SELECT agent, name, value, goal, better, first_at, read_at, changed_at, inferred, declared,
        standing
    FROM metrics";

const INSERT: &str = "
    INSERT OR REPLACE INTO metrics (
        agent, name, value, goal, better, first_at, read_at, changed_at, inferred, declared,
        standing
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<MetricRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<MetricRow> {
    Ok(MetricRow {
        agent: row.get("agent")?,
        name: row.get("name")?,
        value: get_json(row, "value")?,
        goal: get_json(row, "goal")?,
        better: row.get("better")?,
        first_at: get_optional_time(row, "first_at")?,
        read_at: get_optional_time(row, "read_at")?,
        changed_at: get_optional_time(row, "changed_at")?,
        origin: read_origin(row)?,
        standing: get_json(row, "standing")?,
    })
}

/// Reads the origin, which is kept as two flags.
fn read_origin(row: &Row<'_>) -> rusqlite::Result<MetricOrigin> {
    let is_declared: bool = row.get("declared")?;
    let is_inferred: bool = row.get("inferred")?;

    if is_declared {
        Ok(MetricOrigin::Declared)
    } else if is_inferred {
        Ok(MetricOrigin::Inferred)
    } else {
        Ok(MetricOrigin::Reported)
    }
}

pub fn put(db: &Connection, metric: &MetricRow) -> rusqlite::Result<()> {
    let MetricRow {
        agent,
        name,
        value,
        goal,
        better,
        first_at,
        read_at,
        changed_at,
        origin,
        standing,
    } = metric;

    let is_inferred = *origin == MetricOrigin::Inferred;
    let is_declared = *origin == MetricOrigin::Declared;

    db.prepare_cached(INSERT)?.execute(params![
        agent,
        name,
        Json(value),
        Json(goal),
        better,
        first_at.map(time_text),
        read_at.map(time_text),
        changed_at.map(time_text),
        is_inferred,
        is_declared,
        Json(standing),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, metric: &MetricRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM metrics WHERE agent = ? AND name = ?")?;
    delete.execute(params![metric.agent, metric.name])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM metrics WHERE agent = ?", [agent])?;

    Ok(())
}
