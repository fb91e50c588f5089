//! The `runs` table: live runs, and ended ones until they are pruned.

use rusqlite::{Connection, Row, params};

use super::history::HistoryTable;
use crate::model::{RunRow, limits};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "runs",
    key: &["id"],
};

pub const HISTORY: HistoryTable = HistoryTable {
    name: TABLE.name,
    end_column: "ended_at",
};

const SELECT: &str = "
    SELECT id, agent, finding, pid, started_at, ended_at, ok, summary, spend, reserved, budgets,
           exit_code, ended_by, tail, outcome, session, estimated, gap
    FROM runs
    WHERE id IN (
        SELECT id FROM runs WHERE ended_at IS NULL
        UNION ALL
        SELECT id FROM (SELECT id FROM runs WHERE ended_at NOT NULL ORDER BY ended_at DESC LIMIT ?)
    )";

const INSERT: &str = "
    INSERT OR REPLACE INTO runs (
        id, agent, finding, pid, started_at, ended_at, ok, summary, spend, reserved, budgets,
        exit_code, ended_by, tail, outcome, session, estimated, gap
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/// Returns the runs that have not ended, and the latest that have.
pub fn load(db: &Connection) -> Result<Vec<RunRow>, ReadError> {
    TABLE.select(db, SELECT, [limits::HISTORY], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<RunRow> {
    Ok(RunRow {
        id: row.get("id")?,
        agent: row.get("agent")?,
        finding: row.get("finding")?,
        pid: row.get("pid")?,
        started_at: get_time(row, "started_at")?,
        ended_at: get_optional_time(row, "ended_at")?,
        ok: row.get("ok")?,
        summary: row.get("summary")?,
        spend: get_json(row, "spend")?,
        estimated: get_json(row, "estimated")?,
        gap: get_json(row, "gap")?,
        reserved: get_json(row, "reserved")?,
        budgets: get_json(row, "budgets")?,
        exit_code: row.get("exit_code")?,
        ended_by: row.get("ended_by")?,
        tail: row.get("tail")?,
        outcome: row.get("outcome")?,
        session: row.get("session")?,
    })
}

pub fn put(db: &Connection, run: &RunRow) -> rusqlite::Result<()> {
    let RunRow {
        id,
        agent,
        finding,
        pid,
        started_at,
        ended_at,
        ok,
        summary,
        spend,
        estimated,
        gap,
        reserved,
        budgets,
        exit_code,
        ended_by,
        tail,
        outcome,
        session,
    } = run;

    db.prepare_cached(INSERT)?.execute(params![
        id,
        agent,
        finding,
        pid,
        time_text(*started_at),
        ended_at.map(time_text),
        ok,
        summary,
        Json(spend),
        Json(reserved),
        Json(budgets),
        exit_code,
        ended_by,
        tail,
        outcome,
        session,
        Json(estimated),
        Json(gap),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, run: &RunRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM runs WHERE id = ?")?;
    delete.execute([run.id])?;

    Ok(())
}
