//! The `meta` table: one row, of facts about the supervisor as a whole.

use rusqlite::{Connection, Row, params};

use crate::model::{Meta, ServiceMarks, Setback};
use crate::store::columns::json::{Json, get_json};
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::{get_optional_time, time_text};
use crate::store::error::ReadError;
use crate::store::shapes::AwayEntry;

const TABLE: TableIdentity = TableIdentity {
    name: "meta",
    key: &["id"],
};

const SELECT: &str = "
    SELECT id, last_run, last_pause, alive_at, closed, away, reported_until, config_path, emissions,
           discover, last_rule, notify_wait, report_wait, reply_cursor
    FROM meta";

const INSERT: &str = "
    INSERT OR REPLACE INTO meta (
        id, last_run, last_pause, alive_at, closed, away, reported_until, config_path, emissions,
        discover, last_rule, notify_wait, report_wait, reply_cursor
    ) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

pub fn load(db: &Connection) -> Result<Option<Meta>, ReadError> {
    let mut rows = TABLE.select(db, SELECT, [], read)?;

    Ok(rows.pop())
}

fn read(row: &Row<'_>) -> rusqlite::Result<Meta> {
    let entries: Vec<AwayEntry> = get_json(row, "away")?;
    let mut away = Vec::new();
    let mut setback = Setback::default();

    for entry in entries {
        match entry {
            AwayEntry::Absence(absence) => away.push(absence),
            AwayEntry::Setback(stored) => setback = stored,
        }
    }

    Ok(Meta {
        last_run: row.get("last_run")?,
        last_pause: row.get("last_pause")?,
        last_rule: row.get("last_rule")?,
        alive_at: get_optional_time(row, "alive_at")?,
        closed: row.get("closed")?,
        away,
        setback,
        reported_until: get_optional_time(row, "reported_until")?,
        config_path: row.get("config_path")?,
        emissions: get_json(row, "emissions")?,
        discover: get_json(row, "discover")?,
        services: ServiceMarks {
            notify_wait: get_json(row, "notify_wait")?,
            report_wait: get_json(row, "report_wait")?,
            reply_cursor: row.get("reply_cursor")?,
        },
    })
}

pub fn put(db: &Connection, meta: &Meta) -> rusqlite::Result<()> {
    let Meta {
        last_run,
        last_pause,
        last_rule,
        alive_at,
        closed,
        away,
        setback,
        reported_until,
        config_path,
        emissions,
        discover,
        services,
    } = meta;

    let mut entries = Vec::from_iter(away.iter().copied().map(AwayEntry::Absence));
    if *setback != Setback::default() {
        entries.push(AwayEntry::Setback(*setback));
    }

    db.prepare_cached(INSERT)?.execute(params![
        last_run,
        last_pause,
        alive_at.map(time_text),
        closed,
        Json(&entries),
        reported_until.map(time_text),
        config_path,
        Json(emissions),
        Json(discover),
        last_rule,
        Json(&services.notify_wait),
        Json(&services.report_wait),
        services.reply_cursor,
    ])?;

    Ok(())
}
