//! The `milestones` table: copies of the facts that reports tell of, in the log's own JSON. Its
//! times are in milliseconds.

use rusqlite::{Connection, Row, params};

use crate::model::{Milestone, MilestoneKind, Stretch, Time};
use crate::store::columns::json::{Parsed, json_text};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::get_milliseconds;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "milestones",
    key: &["seq"],
};

const IN_STRETCH: &str = "FROM milestones WHERE kind = ? AND at >= ? AND at < ?";

pub fn add(db: &Connection, milestone: &Milestone) -> rusqlite::Result<()> {
    let Milestone {
        at,
        agent,
        kind,
        fact,
    } = milestone;

    db.prepare_cached("INSERT INTO milestones (at, agent, kind, json) VALUES (?, ?, ?, ?)")?
        .execute(params![
            at.timestamp_millis(),
            agent,
            kind,
            json_text(fact)?
        ])?;

    Ok(())
}

/// Visits the latest `most` of one kind in a stretch, the latest first. Returns how many more it has.
pub fn visit(
    db: &Connection,
    kind: MilestoneKind,
    stretch: Stretch,
    most: usize,
    each: impl FnMut(Milestone),
) -> Result<usize, ReadError> {
    let since = stretch.since.timestamp_millis();
    let until = stretch.until.timestamp_millis();

    let sql = format!(
        "SELECT seq, at, agent, kind, json {IN_STRETCH} ORDER BY at DESC, seq DESC LIMIT {most}"
    );
    TABLE.visit(db, &sql, params![kind, since, until], read, each)?;

    let sql = format!("SELECT count(*) {IN_STRETCH}");
    let count: usize = db.query_row(&sql, params![kind, since, until], |row| row.get(0))?;

    Ok(count.saturating_sub(most))
}

/// Returns the agent's last of one kind before `until`.
pub fn last_before(
    db: &Connection,
    agent: &str,
    kind: MilestoneKind,
    until: Time,
) -> Result<Option<Milestone>, ReadError> {
    let sql = "
        SELECT seq, at, agent, kind, json FROM milestones INDEXED BY milestones_by_agent
        WHERE agent = ? AND kind = ? AND at < ?
        ORDER BY at DESC, seq DESC LIMIT 1";

    let wanted = params![agent, kind, until.timestamp_millis()];

    Ok(TABLE.select(db, sql, wanted, read)?.pop())
}

fn read(row: &Row<'_>) -> rusqlite::Result<Milestone> {
    let Parsed(fact) = row.get("json")?;

    Ok(Milestone {
        at: get_milliseconds(row, "at")?,
        agent: row.get("agent")?,
        kind: row.get("kind")?,
        fact,
    })
}

/// Drops up to `most` of each kind from before `cutoff`. Returns how many.
pub fn prune(db: &Connection, cutoff: Time, most: usize) -> rusqlite::Result<usize> {
    let mut dropped = 0;

    for kind in MilestoneKind::ALL {
        dropped += db.execute(
            "DELETE FROM milestones
             WHERE seq IN (SELECT seq FROM milestones WHERE kind = ? AND at < ? LIMIT ?)",
            params![kind, cutoff.timestamp_millis(), most],
        )?;
    }

    Ok(dropped)
}
