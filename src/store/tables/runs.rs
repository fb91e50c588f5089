//! The `runs` table: live runs, and ended ones until they are pruned.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::history::HistoryTable;
use crate::model::{PastRun, RunRow, SessionId, Stretch, Time, limits};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, second_text, time_text};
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
           exit_code, ended_by, tail, outcome, session, estimated, gap, last_words, identity
    FROM runs
    WHERE id IN (
        SELECT id FROM runs WHERE ended_at IS NULL
        UNION ALL
        SELECT id FROM (SELECT id FROM runs WHERE ended_at NOT NULL ORDER BY ended_at DESC LIMIT ?)
    )";

const IDS_IN_STRETCH: &str = "
    SELECT id FROM runs WHERE ended_at >= ?1 AND started_at < ?2
    UNION ALL
    SELECT id FROM runs WHERE ended_at IS NULL AND started_at < ?2";

/// Only a run of our own process has a tail.
const LAST_OWN_END: &str = "
    SELECT ended_at FROM runs
    WHERE session = ? AND tail NOT NULL AND ended_at NOT NULL
    ORDER BY id DESC LIMIT 1";

const LAST_OWN_ENDS: &str = "
    SELECT session, MAX(ended_at) AS ended_at FROM runs
    WHERE session NOT NULL AND tail NOT NULL AND ended_at NOT NULL
    GROUP BY session";

const INSERT: &str = "
    INSERT OR REPLACE INTO runs (
        id, agent, finding, pid, started_at, ended_at, ok, summary, spend, reserved, budgets,
        exit_code, ended_by, tail, outcome, session, estimated, gap, last_words, identity
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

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
        last_words: row.get("last_words")?,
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
        identity: get_json(row, "identity")?,
    })
}

/// Visits the latest `most` runs that were under way in a stretch, the latest first. Returns how
/// many more it has.
pub fn visit(
    db: &Connection,
    stretch: Stretch,
    most: usize,
    each: impl FnMut(PastRun),
) -> Result<usize, ReadError> {
    let bounds = [second_text(stretch.since), second_text(stretch.until)];

    let sql = format!(
        "SELECT id, agent, started_at, ended_at, outcome, ended_by, summary, last_words FROM runs
         WHERE id IN ({IDS_IN_STRETCH}) ORDER BY id DESC LIMIT {most}"
    );
    TABLE.visit(db, &sql, bounds.clone(), read_past, each)?;

    let sql = format!("SELECT count(*) FROM ({IDS_IN_STRETCH})");
    let count: usize = db.query_row(&sql, bounds, |row| row.get(0))?;

    Ok(count.saturating_sub(most))
}

fn read_past(row: &Row<'_>) -> rusqlite::Result<PastRun> {
    Ok(PastRun {
        id: row.get("id")?,
        agent: row.get("agent")?,
        started_at: get_time(row, "started_at")?,
        ended_at: get_optional_time(row, "ended_at")?,
        outcome: row.get("outcome")?,
        ended_by: row.get("ended_by")?,
        summary: row.get("summary")?,
        last_words: row.get("last_words")?,
    })
}

pub fn last_own_end(db: &Connection, session: &SessionId) -> rusqlite::Result<Option<Time>> {
    let mut query = db.prepare_cached(LAST_OWN_END)?;
    let found = query.query_row([session], |row| get_time(row, "ended_at"));

    found.optional()
}

pub fn last_own_ends(db: &Connection) -> rusqlite::Result<BTreeMap<SessionId, Time>> {
    let mut query = db.prepare(LAST_OWN_ENDS)?;
    let rows = query.query_map([], |row| {
        Ok((row.get("session")?, get_time(row, "ended_at")?))
    })?;

    rows.collect()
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
        last_words,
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
        identity,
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
        last_words,
        Json(identity),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, run: &RunRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM runs WHERE id = ?")?;
    delete.execute([run.id])?;

    Ok(())
}
