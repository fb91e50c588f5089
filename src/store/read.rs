//! Loading live rows, and the queries of reports and tails.

use anyhow::Result;
use chrono::NaiveDate;
use rusqlite::{OptionalExtension, Params, params};

use super::Store;
use crate::model::*;

/// The end of the log that refills the activity feeds.
const RECENT_LINES: usize = 1_000;

impl Store {
    pub fn load(&self) -> Result<Saved> {
        let (db, tables) = (self.db.unchecked_transaction()?, &self.tables);
        let live_and_latest = |table: &str, end: &str| {
            let latest = format!(
                "SELECT id FROM {table} WHERE {end} NOT NULL ORDER BY {end} DESC LIMIT {}",
                limits::HISTORY
            );
            format!(
                "WHERE id IN (SELECT id FROM {table} WHERE {end} IS NULL UNION ALL SELECT * FROM ({latest}))"
            )
        };
        let rows = Rows {
            meta: tables.select(&db, "meta", "")?.pop(),
            agents: tables.select(&db, "agents", "")?,
            pauses: tables.select(&db, "pauses", &live_and_latest("pauses", "closed_at"))?,
            findings: tables.select(&db, "findings", "")?,
            metrics: tables.select(&db, "metrics", "")?,
            runs: tables.select(&db, "runs", &live_and_latest("runs", "ended_at"))?,
            ledgers: tables.select(&db, "ledgers", "")?,
            own_budgets: tables.select(&db, "own_budgets", "")?,
            pins: tables.select(&db, "pins", "")?,
            checks: tables.select(&db, "checks", "")?,
        };
        let days = self.tallies(
            "days WHERE day >= date((SELECT max(day) FROM days), '-32 days')",
            [],
        )?;
        Ok(Saved {
            rows,
            days,
            recent: self.recent()?,
            event_ids: self.event_ids()?,
        })
    }

    fn recent(&self) -> Result<Vec<Logged>> {
        let line = |row: &rusqlite::Row<'_>| {
            let at = Time::from_timestamp_millis(row.get(0)?).unwrap_or_default();
            Ok(Logged {
                at,
                agent: row.get(1)?,
                json: row.get(2)?,
            })
        };
        let sql = "SELECT at, agent, json FROM events WHERE seq > (SELECT max(seq) FROM events) - ? AND octet_length(json) < 65536";
        Ok(self
            .db
            .prepare(sql)?
            .query_map([RECENT_LINES], line)?
            .collect::<Result<_, _>>()?)
    }

    fn event_ids(&self) -> Result<Vec<(String, Vec<u64>)>> {
        let hashes = |row: &rusqlite::Row<'_>| {
            let bytes: Vec<u8> = row.get(1)?;
            Ok((
                row.get(0)?,
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(u64::from_le_bytes)
                    .collect(),
            ))
        };
        let mut select = self
            .db
            .prepare("SELECT agent, hashes FROM event_ids ORDER BY agent, upto")?;
        Ok(select.query_map([], hashes)?.collect::<Result<_, _>>()?)
    }

    fn tallies(&self, source: &str, params: impl Params) -> Result<Vec<Tally>> {
        let tally = |row: &rusqlite::Row<'_>| -> Result<Tally> {
            let (kind, day) = (
                row.get::<_, String>(1)?
                    .parse()
                    .map_err(anyhow::Error::msg)?,
                row.get::<_, String>(3)?.parse()?,
            );
            Ok(Tally {
                agent: row.get(0)?,
                kind,
                name: row.get(2)?,
                day,
                amount: Amount::from_millionths(row.get(4)?),
            })
        };
        self.db
            .prepare(&format!(
                "SELECT agent, kind, name, day, amount FROM {source}"
            ))?
            .query_and_then(params, tally)?
            .collect()
    }

    /// What was counted in a period. Where the seconds have been pruned, whole days stand in.
    pub fn totals(&self, period: Period, calendar: &Calendar, now: Time) -> Result<Vec<Tally>> {
        let of_day = |day: NaiveDate| self.tallies("days WHERE day = ?", [day.to_string()]);
        let (since, until) = match period {
            Period::Today => return of_day(calendar.day_of(now)),
            Period::Day(day) => return of_day(day),
            Period::Between(since, until) => (since, until),
        };
        // A period that ends now includes this second.
        let end = until.timestamp() + i64::from(until.timestamp_subsec_nanos() > 0);
        let mut totals = self.tallies(
            "(SELECT agent, kind, name, day, CAST(total(amount) AS INTEGER) AS amount FROM moments \
              WHERE at >= ? AND at < ? GROUP BY agent, kind, name, day)",
            [since.timestamp(), end],
        )?;
        totals.extend(self.tallies(
            "days WHERE day BETWEEN ? AND ? AND day < coalesce((SELECT day FROM moments ORDER BY at LIMIT 1), 'never')",
            [since, until].map(|at| calendar.day_of(at).to_string()),
        )?);
        Ok(totals)
    }

    pub fn tail(&self, agent: &str, run: Option<RunId>) -> Result<Vec<TailLine>> {
        let mut select = self
            .db
            .prepare_cached("SELECT lines FROM tails WHERE agent = ? AND run = ?")?;
        let lines: Option<String> = select
            .query_row(params![agent, run.unwrap_or(0)], |row| row.get(0))
            .optional()?;
        Ok(lines
            .as_deref()
            .map(serde_json::from_str)
            .transpose()?
            .unwrap_or_default())
    }

    pub fn bookmark(&self, name: &str) -> Result<Option<String>> {
        Ok(self
            .db
            .query_row(
                "SELECT value FROM bookmarks WHERE name = ?",
                [name],
                |row| row.get(0),
            )
            .optional()?)
    }
}
