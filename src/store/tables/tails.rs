//! The `tails` table: masked stderr, for each agent and for each of the latest runs.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use crate::model::{AgentName, RunId, TailLine, limits};
use crate::store::columns::json::{Parsed, json_text};
use crate::store::columns::select::TableIdentity;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "tails",
    key: &["agent", "run"],
};

/// The `run` of an agent's latest stderr, whoever wrote it. Real runs count from 1.
const LATEST: RunId = RunId::new(0);

/// Lines that are to be stored.
pub struct KeptTail {
    pub agent: AgentName,
    pub run: Option<RunId>,
    pub lines: Vec<TailLine>,
}

impl KeptTail {
    /// Returns the agent's latest stderr, whoever wrote it.
    pub fn latest(agent: &AgentName, lines: Vec<TailLine>) -> Self {
        Self {
            agent: agent.clone(),
            run: None,
            lines,
        }
    }

    pub fn of_run(agent: &AgentName, run: RunId, lines: Vec<TailLine>) -> Self {
        Self {
            run: Some(run),
            ..Self::latest(agent, lines)
        }
    }
}

/// One line in the `lines` column. It borrows its text, because tails are large and often written.
#[derive(Serialize, Deserialize)]
struct StoredTailLine<'a> {
    at: DateTime<Utc>,
    source: Cow<'a, str>,
    text: Cow<'a, str>,
    dropped: u64,
}

impl<'a> StoredTailLine<'a> {
    fn new(line: &'a TailLine) -> Self {
        let TailLine {
            at,
            source,
            text,
            dropped,
        } = line;

        Self {
            at: *at,
            source: Cow::Borrowed(source),
            text: Cow::Borrowed(text),
            dropped: *dropped,
        }
    }

    fn into_line(self) -> TailLine {
        TailLine {
            at: self.at,
            source: self.source.into_owned(),
            text: self.text.into_owned(),
            dropped: self.dropped,
        }
    }
}

/// Returns the agent's latest stderr, or one run's. It is empty if none was kept.
pub fn get(db: &Connection, agent: &str, run: Option<RunId>) -> Result<Vec<TailLine>, ReadError> {
    let sql = "SELECT agent, run, lines FROM tails WHERE agent = ? AND run = ?";
    let mut tails = TABLE.select(db, sql, params![agent, run.unwrap_or(LATEST)], read)?;

    Ok(tails.pop().unwrap_or_default())
}

fn read(row: &Row<'_>) -> rusqlite::Result<Vec<TailLine>> {
    let Parsed::<Vec<StoredTailLine<'_>>>(lines) = row.get("lines")?;

    Ok(lines.into_iter().map(StoredTailLine::into_line).collect())
}

pub fn put(db: &Connection, tails: &[KeptTail]) -> rusqlite::Result<()> {
    let transaction = db.unchecked_transaction()?;

    for KeptTail { agent, run, lines } in tails {
        let stored: Vec<_> = lines.iter().map(StoredTailLine::new).collect();

        db.prepare_cached("INSERT OR REPLACE INTO tails (agent, run, lines) VALUES (?, ?, ?)")?
            .execute(params![agent, run.unwrap_or(LATEST), json_text(&stored)?])?;
    }

    transaction.commit()
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM tails WHERE agent = ?", [agent])?;

    Ok(())
}

/// Drops the tails of all but the latest runs.
pub fn prune(db: &Connection) -> rusqlite::Result<()> {
    db.execute(
        "DELETE FROM tails
         WHERE run > ? AND run < (SELECT run FROM tails ORDER BY run DESC LIMIT 1 OFFSET ?)",
        params![LATEST, limits::HISTORY],
    )?;

    Ok(())
}
