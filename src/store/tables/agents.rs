//! The `agents` table: every agent on the list.

use rusqlite::{Connection, Row, params};

use crate::model::{AgentRow, ToldRow};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "agents",
    key: &["name"],
};

const SELECT: &str = "
    SELECT name, origin, first_seen, watch, cursor, held, last_event_at, last_tick_at,
           not_before, runs, finished, failures, skipped, last_skip, last_skip_subject,
           notified, signs, goal, session, attached_at, day, repository, told_causes, told_limits
    FROM agents";

const INSERT: &str = "
    INSERT OR REPLACE INTO agents (
        name, origin, first_seen, watch, cursor, held, last_event_at, last_tick_at, not_before,
        runs, finished, failures, skipped, last_skip, last_skip_subject, notified, signs, goal,
        session, attached_at, day, repository, told_causes, told_limits
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<AgentRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<AgentRow> {
    Ok(AgentRow {
        name: row.get("name")?,
        origin: row.get("origin")?,
        first_seen: get_time(row, "first_seen")?,
        watch: get_json(row, "watch")?,
        cursor: row.get("cursor")?,
        held: row.get("held")?,
        last_event_at: get_optional_time(row, "last_event_at")?,
        last_tick_at: get_optional_time(row, "last_tick_at")?,
        not_before: get_optional_time(row, "not_before")?,
        runs: row.get("runs")?,
        finished: row.get("finished")?,
        failures: row.get("failures")?,
        skipped: row.get("skipped")?,
        last_skip: row.get("last_skip")?,
        last_skip_subject: row.get("last_skip_subject")?,
        notified: row.get("notified")?,
        told: ToldRow {
            causes: get_json::<Option<_>>(row, "told_causes")?.unwrap_or_default(),
            limits: get_json::<Option<_>>(row, "told_limits")?.unwrap_or_default(),
        },
        health: get_json(row, "signs")?,
        goal: get_json(row, "goal")?,
        session: get_json(row, "session")?,
        attached_at: get_optional_time(row, "attached_at")?,
        day: get_json(row, "day")?,
        repository: row.get("repository")?,
    })
}

pub fn put(db: &Connection, agent: &AgentRow) -> rusqlite::Result<()> {
    let AgentRow {
        name,
        origin,
        first_seen,
        watch,
        cursor,
        held,
        last_event_at,
        last_tick_at,
        not_before,
        runs,
        finished,
        failures,
        skipped,
        last_skip,
        last_skip_subject,
        notified,
        told,
        health,
        goal,
        session,
        attached_at,
        day,
        repository,
    } = agent;

    db.prepare_cached(INSERT)?.execute(params![
        name,
        origin,
        time_text(*first_seen),
        Json(watch),
        cursor,
        held,
        last_event_at.map(time_text),
        last_tick_at.map(time_text),
        not_before.map(time_text),
        runs,
        finished,
        failures,
        skipped,
        last_skip,
        last_skip_subject,
        notified,
        Json(health),
        Json(goal),
        Json(session),
        attached_at.map(time_text),
        Json(day),
        repository,
        Json(&told.causes),
        Json(&told.limits),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, agent: &AgentRow) -> rusqlite::Result<()> {
    forget_agent(db, &agent.name)
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM agents WHERE name = ?", [agent])?;

    Ok(())
}
