//! The `filings` table: each time that a finding was done, failed or reported. Its times are in
//! milliseconds.

use rusqlite::{Connection, Row, params};

use crate::model::{Filing, PastFiling, Stretch, Time};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::get_milliseconds;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "filings",
    key: &["seq"],
};

const INSERT: &str = "
    INSERT INTO filings (at, agent, id, action, title, state, why) VALUES (?, ?, ?, ?, ?, ?, ?)";

const SELECT: &str = "
    SELECT seq, at, agent, id, action, title, state, why,
           CASE WHEN state = 'reported' THEN (
               SELECT earlier.title IS filings.title FROM filings AS earlier
               WHERE earlier.state = 'reported' AND earlier.agent = filings.agent
                 AND earlier.id = filings.id AND earlier.at < ?1
               ORDER BY earlier.at DESC LIMIT 1
           ) END IS TRUE AS old_news
    FROM filings WHERE at >= ?1 AND at < ?2
    ORDER BY at DESC, seq DESC LIMIT ?3";

pub fn add(db: &Connection, filing: &Filing) -> rusqlite::Result<()> {
    let Filing {
        at,
        agent,
        id,
        action,
        title,
        state,
        why,
    } = filing;

    db.prepare_cached(INSERT)?.execute(params![
        at.timestamp_millis(),
        agent,
        id,
        action,
        title,
        state,
        why
    ])?;

    Ok(())
}

/// Visits the latest `most` in a stretch, the latest first. Returns how many more it has.
pub fn visit(
    db: &Connection,
    stretch: Stretch,
    most: usize,
    each: impl FnMut(PastFiling),
) -> Result<usize, ReadError> {
    let since = stretch.since.timestamp_millis();
    let until = stretch.until.timestamp_millis();

    TABLE.visit(db, SELECT, params![since, until, most], read, each)?;

    let sql = "SELECT count(*) FROM filings WHERE at >= ? AND at < ?";
    let count: usize = db.query_row(sql, [since, until], |row| row.get(0))?;

    Ok(count.saturating_sub(most))
}

fn read(row: &Row<'_>) -> rusqlite::Result<PastFiling> {
    let filing = Filing {
        at: get_milliseconds(row, "at")?,
        agent: row.get("agent")?,
        id: row.get("id")?,
        action: row.get("action")?,
        title: row.get("title")?,
        state: row.get("state")?,
        why: row.get("why")?,
    };

    Ok(PastFiling {
        filing,
        is_old_news: row.get("old_news")?,
    })
}

/// Drops up to `most` from before `cutoff`. Returns how many.
pub fn prune(db: &Connection, cutoff: Time, most: usize) -> rusqlite::Result<usize> {
    db.execute(
        "DELETE FROM filings WHERE seq IN (SELECT seq FROM filings WHERE at < ? LIMIT ?)",
        params![cutoff.timestamp_millis(), most],
    )
}
