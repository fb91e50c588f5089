//! One step's changes, in one transaction.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::model::*;

/// Starting a statement costs more than the row that it writes.
const LINES_AT_ONCE: usize = 32;

impl Store {
    pub fn commit(&self, changes: &Changes) -> Result<()> {
        if !changes.durable {
            return self.write(changes);
        }
        self.db.execute_batch("PRAGMA synchronous = FULL")?;
        let written = self.write(changes);
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        written
    }

    fn write(&self, changes: &Changes) -> Result<()> {
        let (db, tables) = (self.db.unchecked_transaction()?, &self.tables);
        tables.put(&db, "meta", changes.rows.meta.as_slice())?;
        macro_rules! write_tables {
            ($($table:ident),+) => {$(
                tables.delete(&db, stringify!($table), &changes.removed.$table)?;
                tables.put(&db, stringify!($table), &changes.rows.$table)?;
            )+};
        }
        write_tables!(
            agents,
            pauses,
            findings,
            metrics,
            runs,
            ledgers,
            own_budgets,
            pins,
            checks
        );
        changes
            .tallies
            .iter()
            .try_for_each(|(at, tally)| self.add_tally(*at, tally))?;
        changes
            .event_ids
            .iter()
            .try_for_each(|(agent, hashes)| self.add_event_ids(agent, hashes))?;
        changes
            .forgotten
            .iter()
            .try_for_each(|agent| self.forget(agent))?;
        let (bulk, rest) = changes
            .log
            .split_at(changes.log.len() / LINES_AT_ONCE * LINES_AT_ONCE);
        self.append(bulk, LINES_AT_ONCE)?;
        self.append(rest, 1)?;
        Ok(db.commit()?)
    }

    fn append(&self, lines: &[Logged], at_once: usize) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let rows = vec!["(?, ?, ?)"; at_once].join(", ");
        let mut insert = self.db.prepare_cached(&format!(
            "INSERT INTO events (at, agent, json) VALUES {rows}"
        ))?;
        for chunk in lines.chunks(at_once) {
            for (line, first) in chunk.iter().zip((1..).step_by(3)) {
                insert.raw_bind_parameter(first, line.at.timestamp_millis())?;
                insert.raw_bind_parameter(first + 1, line.agent.as_deref())?;
                insert.raw_bind_parameter(first + 2, &*line.json)?;
            }
            insert.raw_execute()?;
        }
        Ok(())
    }

    fn add_tally(
        &self,
        at: Time,
        Tally {
            agent,
            kind,
            name,
            day,
            amount,
        }: &Tally,
    ) -> Result<()> {
        // The cast saturates, where the bare sum would turn into a float.
        const ADD: &str =
            "ON CONFLICT DO UPDATE SET amount = CAST(amount + excluded.amount AS INTEGER)";
        let (day, kind, amount) = (day.to_string(), kind.as_str(), amount.millionths());
        let mut days = self
            .db
            .prepare_cached(&format!("INSERT INTO days VALUES (?, ?, ?, ?, ?) {ADD}"))?;
        days.execute(params![day, agent, kind, name, amount])?;
        let mut moments = self.db.prepare_cached(&format!(
            "INSERT INTO moments VALUES (?, ?, ?, ?, ?, ?) {ADD}"
        ))?;
        moments.execute(params![at.timestamp(), agent, kind, name, day, amount])?;
        Ok(())
    }

    fn add_event_ids(&self, agent: &str, hashes: &[u64]) -> Result<()> {
        let mut latest = self
            .db
            .prepare_cached("SELECT coalesce(max(upto), 0) FROM event_ids WHERE agent = ?")?;
        let upto = latest.query_row([agent], |row| row.get::<_, usize>(0))? + hashes.len();
        let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
        self.db
            .prepare_cached("INSERT INTO event_ids VALUES (?, ?, ?)")?
            .execute(params![agent, upto, bytes])?;
        let mut trim = self
            .db
            .prepare_cached("DELETE FROM event_ids WHERE agent = ? AND upto <= ?")?;
        trim.execute(params![agent, upto.saturating_sub(limits::EVENT_IDS)])?;
        Ok(())
    }

    /// Its history stays: the log, its runs and pauses, and its daily totals.
    fn forget(&self, agent: &str) -> Result<()> {
        self.db
            .execute("DELETE FROM agents WHERE name = ?", [agent])?;
        for table in [
            "findings",
            "metrics",
            "own_budgets",
            "pins",
            "event_ids",
            "tails",
        ] {
            self.db
                .execute(&format!("DELETE FROM {table} WHERE agent = ?"), [agent])?;
        }
        Ok(())
    }

    /// Keeps the agent's latest stderr, or one run's.
    pub fn keep_tail(&self, agent: &str, run: Option<RunId>, lines: &[TailLine]) -> Result<()> {
        let mut keep = self
            .db
            .prepare_cached("INSERT OR REPLACE INTO tails VALUES (?, ?, ?)")?;
        keep.execute(params![
            agent,
            run.unwrap_or(0),
            serde_json::to_string(lines)?
        ])?;
        Ok(())
    }

    pub fn set_bookmark(&self, name: &str, value: &str) -> Result<()> {
        self.db
            .prepare_cached("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)")?
            .execute([name, value])?;
        Ok(())
    }
}
