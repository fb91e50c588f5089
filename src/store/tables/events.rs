//! The `events` table: the log. Its times are in milliseconds.

use rusqlite::{Connection, OptionalExtension, Row, named_params, params};

use crate::model::{Logged, Time};
use crate::protocol;
use crate::store::columns::select::TableIdentity;
use crate::store::columns::time::get_milliseconds;
use crate::store::error::ReadError;

const TABLE: TableIdentity = TableIdentity {
    name: "events",
    key: &["seq"],
};

/// The lines at the end of the log that refill the activity feeds.
const RECENT_LINES: usize = 4_000;

/// Pieces of text are not counted among those, since many make one entry. This many lines are read
/// at most.
const RECENT_LINES_WITH_PIECES: usize = 20_000;

/// A line's type is looked for in this many of its first bytes.
const TYPE_WITHIN: usize = 256;

/// No more of them are read once they come to this many bytes, to keep starting quick.
const RECENT_BYTES: usize = 16 << 20;

/// A line of this many bytes is left out of those.
const LONG_LINE: usize = 2 << 20;

/// Lines in one `INSERT`. Starting a statement costs more than the row that it writes.
const LINES_AT_ONCE: usize = 32;

/// Parameters that an `INSERT` takes for each line.
const COLUMNS_PER_LINE: usize = 3;

/// The most lines that a page covers. A long read would keep the write-ahead log from being reused.
const PAGE_LINES: u64 = 2_000;

/// A page ends once it has this many bytes, so that long lines do not fill memory.
const PAGE_BYTES: usize = 4 << 20;

/// Which lines of the log to read.
#[derive(Clone, Debug, Default)]
pub struct LogFilter {
    pub agent: Option<String>,
    pub since: Option<Time>,
}

/// One line of the log, as it is printed.
pub struct LogLine {
    pub seq: u64,
    /// The event, with `seq` as its first field.
    pub json: String,
}

/// Returns the end of the log.
pub fn load(db: &Connection) -> Result<Vec<Logged>, ReadError> {
    let sql = "
        SELECT seq, at, agent, json FROM events
        WHERE seq > (SELECT max(seq) FROM events) - ? AND octet_length(json) < ?";

    // What is wrong with a line is told by the query that names its row.
    let lines = count_recent_lines(db).unwrap_or(RECENT_LINES);

    TABLE.select(db, sql, [lines, LONG_LINE], read)
}

/// Returns how many of the last lines hold [`RECENT_LINES`] that are no pieces of text, or
/// [`RECENT_BYTES`].
fn count_recent_lines(db: &Connection) -> rusqlite::Result<usize> {
    let mut select = db.prepare(
        "SELECT CASE WHEN octet_length(json) < ? THEN substr(json, 1, ?) ELSE '' END,
                octet_length(json)
         FROM events ORDER BY seq DESC LIMIT ?",
    )?;
    let mut rows = select.query([LONG_LINE, TYPE_WITHIN, RECENT_LINES_WITH_PIECES])?;

    let mut pieces = 0;
    let mut others = 0;
    let mut bytes = 0;

    while others < RECENT_LINES
        && bytes < RECENT_BYTES
        && let Some(row) = rows.next()?
    {
        if type_of(row.get_ref(0)?.as_str()?).is_some_and(protocol::is_text_piece) {
            pieces += 1;
        } else {
            others += 1;
        }

        let length: usize = row.get(1)?;
        if length < LONG_LINE {
            bytes += length;
        }
    }

    Ok(others + pieces)
}

/// Returns a line's type. The fields before it are strings, in which a quote is escaped.
fn type_of(json: &str) -> Option<&str> {
    let (_, rest) = json.split_once(r#""type":""#)?;
    let (kind, _) = rest.split_once('"')?;

    Some(kind)
}

fn read(row: &Row<'_>) -> rusqlite::Result<Logged> {
    Ok(Logged {
        at: get_milliseconds(row, "at")?,
        agent: row.get("agent")?,
        json: row.get("json")?,
    })
}

/// Returns the time of the log's first line.
pub fn first_time(db: &Connection) -> rusqlite::Result<Option<Time>> {
    let sql = "SELECT at FROM events ORDER BY seq LIMIT 1";

    db.query_row(sql, [], |row| get_milliseconds(row, "at"))
        .optional()
}

/// Returns the next page after `cursor`, and moves the cursor on. It is `None` at the end of the log.
pub fn page(
    db: &Connection,
    cursor: &mut u64,
    filter: &LogFilter,
) -> rusqlite::Result<Option<Vec<LogLine>>> {
    // A line that the filter drops still gives its `seq`, so that the cursor passes it.
    let mut select = db.prepare_cached(
        "SELECT seq,
                CASE WHEN (:agent IS NULL OR agent = :agent) AND (:since IS NULL OR at >= :since)
                THEN json END
         FROM events WHERE seq > :start ORDER BY seq LIMIT :most",
    )?;

    let mut rows = select.query(named_params! {
        ":agent": filter.agent,
        ":since": filter.since.map(|since| since.timestamp_millis()),
        ":start": *cursor,
        ":most": PAGE_LINES,
    })?;

    let mut lines = Vec::new();
    let mut bytes = 0;
    let mut reached = *cursor;

    while bytes < PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        let seq = row.get(0)?;
        reached = seq;

        if let Some(event) = row.get_ref(1)?.as_str_or_null()?
            && let Some(fields) = event.strip_prefix('{')
        {
            let json = format!("{{\"seq\":{seq},{fields}");
            lines.push(LogLine { seq, json });
            bytes += fields.len();
        }
    }

    if reached == *cursor {
        return Ok(None);
    }

    *cursor = reached;
    Ok(Some(lines))
}

pub fn append(db: &Connection, lines: &[Logged]) -> rusqlite::Result<()> {
    let (batches, rest) = lines.as_chunks::<LINES_AT_ONCE>();

    insert(db, batches.as_flattened(), LINES_AT_ONCE)?;
    insert(db, rest, 1)
}

/// Inserts lines `at_once` to a statement. Their number is a multiple of that.
fn insert(db: &Connection, lines: &[Logged], at_once: usize) -> rusqlite::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }

    let values = vec!["(?, ?, ?)"; at_once].join(", ");
    let sql = format!("INSERT INTO events (at, agent, json) VALUES {values}");
    let mut insert = db.prepare_cached(&sql)?;

    for batch in lines.chunks(at_once) {
        for (index, Logged { at, agent, json }) in batch.iter().enumerate() {
            let bound = index * COLUMNS_PER_LINE;

            insert.raw_bind_parameter(bound + 1, at.timestamp_millis())?;
            insert.raw_bind_parameter(bound + 2, agent.as_deref())?;
            insert.raw_bind_parameter(bound + 3, json.as_ref())?;
        }

        insert.raw_execute()?;
    }

    Ok(())
}

/// Drops those of the oldest `most` lines from `first_seq` on that are from before `cutoff`. Returns
/// how many.
///
/// The last line always stays, so that `seq` never starts again.
pub fn prune(
    db: &Connection,
    first_seq: u64,
    cutoff: Time,
    most: usize,
) -> rusqlite::Result<usize> {
    db.execute(
        "DELETE FROM events
         WHERE seq IN (SELECT seq FROM events WHERE seq >= ? ORDER BY seq LIMIT ?)
           AND seq < (SELECT max(seq) FROM events)
           AND at < ?",
        params![first_seq, most, cutoff.timestamp_millis()],
    )
}

/// Drops the oldest `most` lines whatever their age, but never the last. Returns how many.
pub fn prune_oldest(db: &Connection, most: usize) -> rusqlite::Result<usize> {
    prune(db, 0, Time::MAX_UTC, most)
}

/// Returns the `seq` that follows the lines from `first_seq` on that are dated after `now`, or that
/// follows `most` of them.
pub fn skip_future(
    db: &Connection,
    first_seq: u64,
    now: Time,
    most: usize,
) -> rusqlite::Result<u64> {
    let mut select =
        db.prepare_cached("SELECT seq, at FROM events WHERE seq >= ? ORDER BY seq LIMIT ?")?;
    let mut rows = select.query(params![first_seq, most])?;
    let mut next_seq = first_seq;

    while let Some(row) = rows.next()?
        && get_milliseconds(row, "at")? > now
    {
        next_seq = row.get::<_, u64>("seq")? + 1;
    }

    Ok(next_seq)
}
