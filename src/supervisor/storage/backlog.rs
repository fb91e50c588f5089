//! What failed commits held that nothing else would write again.
//!
//! When the store recovers, the engine hands over every row that it has. It cannot do the same for
//! what it has counted, seen or dropped, so that is kept here and goes with each later attempt.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    AgentName, Changes, EventIds, Filing, Logged, Meta, Milestone, Rows, Spend, StoreFailure,
    TallyKind, TimedTally, limits, totals,
};

/// The most tallies, milestones or filings that are kept, and the most removed rows of one table, so that a long fault
/// cannot fill our memory.
const MOST_KEPT: usize = 100_000;

/// The most bytes of log lines that wait for a store which does not lack room.
const MOST_LOG_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Backlog {
    forgotten: BTreeSet<AgentName>,
    removed: Rows,
    tallies: Vec<TimedTally>,
    milestones: Vec<Milestone>,
    filings: Vec<Filing>,
    /// The hashes of each agent's event ids, oldest first.
    event_ids: BTreeMap<AgentName, Vec<u64>>,
    /// It names the emissions that have been counted, so it is never stored later than their tallies.
    meta: Option<Meta>,
    /// The log lines that wait to be stored, such as an emission's. Other lines are dropped, and counted.
    promised_lines: Vec<Logged>,
}

impl Backlog {
    /// Returns the commit that drops the forgotten agents, if there are any.
    ///
    /// It must go ahead of the others. A commit drops agents last, and would take with it the rows
    /// of a new agent that has the same name.
    pub fn forgetting(&self) -> Option<Changes> {
        if self.forgotten.is_empty() {
            return None;
        }

        Some(Changes {
            forgotten: self.forgotten.iter().cloned().collect(),
            ..Changes::default()
        })
    }

    /// Records that the commit from [`Self::forgetting`] was written.
    pub fn record_forgetting(&mut self) {
        self.forgotten.clear();
    }

    /// Keeps these log lines through any number of failures.
    pub fn promise(&mut self, lines: Vec<Logged>) {
        self.promised_lines.extend(lines);
    }

    /// Moves all the rest into the commit that is about to be tried. Returns how many of its first
    /// log lines are promised.
    pub fn move_into(&mut self, changes: &mut Changes) -> usize {
        let meta = self.meta.take();
        if changes.rows.meta.is_none() {
            changes.rows.meta = meta;
        }

        append_rows(&mut changes.removed, std::mem::take(&mut self.removed));
        changes.tallies.append(&mut self.tallies);
        changes.milestones.splice(..0, self.milestones.drain(..));
        changes.filings.splice(..0, self.filings.drain(..));

        let earlier_ids = std::mem::take(&mut self.event_ids)
            .into_iter()
            .map(|(agent, hashes)| EventIds { agent, hashes });
        changes.event_ids.splice(..0, earlier_ids);

        let promised = self.promised_lines.len();
        changes.log.splice(..0, self.promised_lines.drain(..));

        promised
    }

    /// Returns the spend that waits.
    pub fn spend(&self) -> Spend {
        let tallies = self.tallies.iter().map(|timed| &timed.tally);
        let spent = tallies.filter(|tally| tally.kind == TallyKind::Spend);

        totals(spent.map(|tally| (&tally.name, tally.amount)))
    }

    /// Keeps what it must of a commit that failed, with the first `promised` of its log lines.
    pub fn keep(&mut self, failed: Changes, promised: usize) {
        // Every field is named, so that a new one has to be thought about here.
        let Changes {
            rows,
            mut log,
            durable: _,
            removed,
            tallies,
            milestones,
            filings,
            event_ids,
            forgotten,
        } = failed;

        log.truncate(promised);
        self.promised_lines = log;

        self.meta = rows.meta;
        self.removed = removed;
        self.tallies = tallies;
        self.tallies.truncate(MOST_KEPT);
        self.milestones = milestones;
        self.milestones.truncate(MOST_KEPT);
        self.filings = filings;
        self.filings.truncate(MOST_KEPT);

        for ids in event_ids {
            self.keep_event_ids(ids);
        }

        for agent in forgotten {
            self.event_ids.remove(&agent);
            self.forgotten.insert(agent);
        }
    }

    fn keep_event_ids(&mut self, ids: EventIds) {
        let kept = self.event_ids.entry(ids.agent).or_default();
        kept.extend(ids.hashes);

        let surplus = kept.len().saturating_sub(limits::EVENT_IDS);
        kept.drain(..surplus);
    }
}

/// Adds removed rows to others. The one row of `meta` is never removed.
fn append_rows(rows: &mut Rows, more: Rows) {
    let Rows {
        meta: _,
        agents,
        recipes,
        pauses,
        rules,
        findings,
        metrics,
        runs,
        ledgers,
        own_budgets,
        pins,
        documents,
        followed_logs,
        checks,
        session_totals,
        followed_sessions,
        notices,
        phone_notices,
    } = more;

    append(&mut rows.agents, agents);
    append(&mut rows.recipes, recipes);
    append(&mut rows.pauses, pauses);
    append(&mut rows.rules, rules);
    append(&mut rows.findings, findings);
    append(&mut rows.metrics, metrics);
    append(&mut rows.runs, runs);
    append(&mut rows.ledgers, ledgers);
    append(&mut rows.own_budgets, own_budgets);
    append(&mut rows.pins, pins);
    append(&mut rows.documents, documents);
    append(&mut rows.followed_logs, followed_logs);
    append(&mut rows.checks, checks);
    append(&mut rows.session_totals, session_totals);
    append(&mut rows.followed_sessions, followed_sessions);
    append(&mut rows.notices, notices);
    append(&mut rows.phone_notices, phone_notices);
}

/// Adds kept rows of one table to a commit's. What is over the bound is dropped.
fn append<Row>(rows: &mut Vec<Row>, kept: Vec<Row>) {
    rows.extend(kept.into_iter().take(MOST_KEPT));
}

/// Returns how many of a failed commit's log lines to keep, of which the first are `promised`.
///
/// On a full disk, more lines would only make the store's recovery need more room.
pub fn lines_to_keep(log: &[Logged], promised: usize, failure: &StoreFailure) -> usize {
    let most_bytes = match failure {
        StoreFailure::Locked | StoreFailure::Removed => MOST_LOG_BYTES,
        StoreFailure::Full | StoreFailure::Other(_) => 0,
    };

    let mut bytes = 0;
    let fitting = log.iter().take_while(|line| {
        bytes += line.json.len();
        bytes <= most_bytes
    });

    fitting.count().max(promised)
}
