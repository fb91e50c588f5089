//! Reading the log, a page at a time: a long read would keep the write-ahead log from being reused.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::model::Time;

const PAGE_LINES: u64 = 2_000;
const PAGE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub struct LogFilter {
    pub agent: Option<String>,
    pub since: Option<Time>,
}

pub struct LogLine {
    pub seq: u64,
    /// With its `seq`.
    pub json: String,
}

impl Store {
    /// The next page after `cursor`, which it moves on. None at the end of the log; a page may be empty.
    pub fn log_page(&self, cursor: &mut u64, filter: &LogFilter) -> Result<Option<Vec<LogLine>>> {
        let mut select = self.db.prepare_cached(
            "SELECT seq, CASE WHEN (?2 IS NULL OR agent = ?2) AND (?3 IS NULL OR at >= ?3) THEN json END \
             FROM events WHERE seq > ?1 ORDER BY seq LIMIT ?4",
        )?;
        let start = *cursor;
        let mut rows = select.query(params![
            start,
            filter.agent,
            filter.since.map(|at| at.timestamp_millis()),
            PAGE_LINES
        ])?;
        let (mut page, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.next()?.filter(|_| bytes < PAGE_BYTES) {
            *cursor = row.get(0)?;
            if let Some(fields) = row
                .get_ref(1)?
                .as_str_or_null()?
                .and_then(|json| json.strip_prefix('{'))
            {
                bytes += fields.len();
                page.push(LogLine {
                    seq: *cursor,
                    json: format!("{{\"seq\":{cursor},{fields}"),
                });
            }
        }
        Ok((*cursor > start).then_some(page))
    }
}
