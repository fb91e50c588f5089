//! The `pauses` table: open pauses, and closed ones until they are pruned.

use rusqlite::{Connection, Row, params};

use super::history::HistoryTable;
use crate::model::{PauseRow, Question, Time, limits};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "pauses",
    key: &["id"],
};

pub const HISTORY: HistoryTable = HistoryTable {
    name: TABLE.name,
    end_column: "closed_at",
};

const SELECT: &str = "
    SELECT id, agent, route, question, tool_call, uneditable, opened_at, expires_at, state, why,
           answer, answered_by, rule, closed_at
    FROM pauses";

const LIVE_AND_LATEST: &str = "
    WHERE id IN (
        SELECT id FROM pauses WHERE closed_at IS NULL
        UNION ALL
        SELECT id FROM (SELECT id FROM pauses WHERE closed_at NOT NULL ORDER BY closed_at DESC LIMIT ?)
    )";

const INSERT: &str = "
    INSERT OR REPLACE INTO pauses (
        id, agent, route, question, tool_call, uneditable, opened_at, expires_at, state, why,
        answer, answered_by, rule, closed_at
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/// Returns the pauses that are not closed, and the latest that are.
pub fn load(db: &Connection) -> Result<Vec<PauseRow>, ReadError> {
    let sql = format!("{SELECT} {LIVE_AND_LATEST}");

    TABLE.select(db, &sql, [limits::HISTORY], read)
}

/// Visits the pauses that are open, or have closed since then. It goes from the latest back, to a bound.
pub fn visit(db: &Connection, since: Time, each: impl FnMut(PauseRow)) -> Result<(), ReadError> {
    let sql =
        format!("{SELECT} WHERE closed_at IS NULL OR closed_at >= ? ORDER BY id DESC LIMIT ?");

    TABLE.visit(
        db,
        &sql,
        params![time_text(since), limits::TRIED_PAUSES],
        read,
        each,
    )
}

fn read(row: &Row<'_>) -> rusqlite::Result<PauseRow> {
    let question = Question {
        tool_call: get_json(row, "tool_call")?,
        ..get_json(row, "question")?
    };

    Ok(PauseRow {
        id: row.get("id")?,
        agent: row.get("agent")?,
        route: get_json(row, "route")?,
        question,
        uneditable: row.get("uneditable")?,
        opened_at: get_time(row, "opened_at")?,
        expires_at: get_optional_time(row, "expires_at")?,
        state: row.get("state")?,
        why: row.get("why")?,
        answer: get_json(row, "answer")?,
        answered_by: row.get("answered_by")?,
        rule: row.get("rule")?,
        closed_at: get_optional_time(row, "closed_at")?,
    })
}

pub fn put(db: &Connection, pause: &PauseRow) -> rusqlite::Result<()> {
    let PauseRow {
        id,
        agent,
        route,
        question,
        uneditable,
        opened_at,
        expires_at,
        state,
        why,
        answer,
        answered_by,
        rule,
        closed_at,
    } = pause;

    db.prepare_cached(INSERT)?.execute(params![
        id,
        agent,
        Json(route),
        Json(question),
        Json(&question.tool_call),
        uneditable,
        time_text(*opened_at),
        expires_at.map(time_text),
        state,
        why,
        Json(answer),
        answered_by,
        rule,
        closed_at.map(time_text),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, pause: &PauseRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM pauses WHERE id = ?")?;
    delete.execute([pause.id])?;

    Ok(())
}
