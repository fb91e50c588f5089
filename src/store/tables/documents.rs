//! The `documents` table: what each document gave when it was last read.

use rusqlite::{Connection, Row, params};

use crate::model::{DocumentRow, FindingKey};
use crate::store::columns::hashes::{get_hashes, hash_bytes};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_time, time_text};
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "documents",
    key: &["agent", "document"],
};

const SELECT: &str = "
    SELECT agent, document, filter, read_at, fingerprints, findings, dropped
    FROM documents";

const INSERT: &str = "
    INSERT OR REPLACE INTO documents (
        agent, document, filter, read_at, fingerprints, findings, dropped
    ) VALUES (?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Vec<DocumentRow>, ReadError> {
    TABLE.select(db, SELECT, [], read)
}

fn read(row: &Row<'_>) -> rusqlite::Result<DocumentRow> {
    let findings: Vec<FindingKey> = get_json(row, "findings")?;

    Ok(DocumentRow {
        agent: row.get("agent")?,
        document: row.get("document")?,
        filter: row.get("filter")?,
        read_at: get_time(row, "read_at")?,
        fingerprints: get_hashes(row, "fingerprints")?,
        findings: findings.into_iter().collect(),
        dropped: get_json(row, "dropped")?,
    })
}

pub fn put(db: &Connection, row: &DocumentRow) -> rusqlite::Result<()> {
    let DocumentRow {
        agent,
        document,
        filter,
        read_at,
        fingerprints,
        findings,
        dropped,
    } = row;
    let findings: Vec<FindingKey> = findings.iter().cloned().collect();

    db.prepare_cached(INSERT)?.execute(params![
        agent,
        document,
        filter,
        time_text(*read_at),
        hash_bytes(fingerprints),
        Json(&findings),
        Json(dropped),
    ])?;

    Ok(())
}

pub fn delete(db: &Connection, row: &DocumentRow) -> rusqlite::Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM documents WHERE agent = ? AND document = ?")?;
    delete.execute(params![row.agent, row.document])?;

    Ok(())
}

pub fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    db.execute("DELETE FROM documents WHERE agent = ?", [agent])?;

    Ok(())
}
