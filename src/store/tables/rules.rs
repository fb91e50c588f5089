//! The `rules` table: the standing rules, from the config and from the operator.

use rusqlite::{Connection, Row, params};

use crate::model::{RuleRow, RuleTerms};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "rules",
    key: &["id"],
};

const SELECT: &str = "
    SELECT id, decision, subject, agents, until, source, added_by, added_at, uses, last_used_at
    FROM rules";

const INSERT: &str = "
    INSERT OR REPLACE INTO rules (
        id, decision, subject, agents, until, source, added_by, added_at, uses, last_used_at
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<RuleRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<RuleRow> {
    let terms = RuleTerms {
        decision: row.get("decision")?,
        subject: get_json(row, "subject")?,
        agents: get_json(row, "agents")?,
        until: get_optional_time(row, "until")?,
    };

    Ok(RuleRow {
        id: row.get("id")?,
        terms,
        source: row.get("source")?,
        added_by: row.get("added_by")?,
        added_at: get_time(row, "added_at")?,
        uses: row.get("uses")?,
        last_used_at: get_optional_time(row, "last_used_at")?,
    })
}

pub fn put(db: &Connection, rule: &RuleRow) -> rusqlite::Result<()> {
    let RuleRow {
        id,
        terms:
            RuleTerms {
                decision,
                subject,
                agents,
                until,
            },
        source,
        added_by,
        added_at,
        uses,
        last_used_at,
    } = rule;

    db.prepare_cached(INSERT)?.execute(params![
        id,
        decision,
        Json(subject),
        Json(agents),
        until.map(time_text),
        source,
        added_by,
        time_text(*added_at),
        uses,
        last_used_at.map(time_text),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, rule: &RuleRow) -> rusqlite::Result<()> {
    db.execute("DELETE FROM rules WHERE id = ?", [rule.id])?;

    Ok(())
}
