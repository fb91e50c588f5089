//! The state that agents share, and the outbox that they all write to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::budgets::Claim;
use super::checks::Checks;
use super::notify::Notices;
use super::pauses::Pauses;
use super::process::Process;
use super::table::{Table, Tracked};
use super::{Effect, Mode};
use crate::config::Config;
use crate::model::*;

/// Stretches of absence that are remembered. Older ones lie beyond any rule's reach.
const AWAY_REMEMBERED: usize = 64;

pub struct World {
    pub mode: Mode,
    pub now: Time,
    pub config: Arc<Config>,
    /// Whether the config's agents, checks and reports have been started.
    pub up: bool,
    pub closing: bool,
    pub masker: Option<Arc<dyn TextVisitor>>,

    pub meta: Tracked<Meta>,
    pub pauses: Pauses,
    pub runs: Table<RunId, RunRow>,
    pub ledgers: Table<String, LedgerRow>,
    pub claims: BTreeMap<AgentName, Claim>,
    pub processes: BTreeMap<ProcessId, Process>,
    pub last_process: ProcessId,
    pub checks: Checks,
    pub notices: Notices,
    /// Flaws outside any agent.
    pub flaws: Vec<Flaw>,
    pub warnings: BTreeMap<WarningTopic, String>,
    /// The store's error, and the events that it has cost.
    pub store_fault: Option<(String, u64)>,
    pub wake_at: Option<Time>,

    /// Agents to look at again before this step ends.
    pub touched: BTreeSet<AgentName>,
    /// Agents that may have rows to store.
    pub unsaved: BTreeSet<AgentName>,
    pub changes: Changes,
    /// How much of `changes.log` has gone to the agents' feeds.
    pub fed: usize,
    pub effects: Vec<Effect>,
}

impl World {
    pub fn new(config: Arc<Config>, meta: Meta, mode: Mode, now: Time) -> Self {
        Self {
            mode,
            now,
            config,
            up: false,
            closing: false,
            masker: None,
            meta: Tracked::stored(meta),
            pauses: Pauses::default(),
            runs: Table::default(),
            ledgers: Table::default(),
            claims: BTreeMap::new(),
            processes: BTreeMap::new(),
            last_process: ProcessId::default(),
            checks: Checks::default(),
            notices: Notices::default(),
            flaws: Vec::new(),
            warnings: BTreeMap::new(),
            store_fault: None,
            wake_at: None,
            touched: BTreeSet::new(),
            unsaved: BTreeSet::new(),
            changes: Changes::default(),
            fed: 0,
            effects: Vec::new(),
        }
    }

    /// Whether anything new may be started.
    pub fn acts(&self) -> bool {
        self.mode == Mode::Live && !self.closing
    }

    pub fn touch(&mut self, agent: &str) {
        if !self.touched.contains(agent) {
            self.touched.insert(agent.into());
        }
    }

    pub fn calendar(&self) -> &Calendar {
        &self.config.calendar
    }

    pub fn clock(&self, at: Time) -> String {
        self.calendar().clock(at, self.now)
    }

    pub fn masked(&self, mut text: String) -> String {
        if let Some(masker) = &self.masker {
            masker.text(&mut text);
        }
        text
    }

    pub fn log(&mut self, agent: Option<&AgentName>, event: &Event, at: Time) {
        let json = event.to_json(agent.map(|name| &**name), at).into();
        self.changes.log.push(Logged {
            at,
            agent: agent.cloned(),
            json,
        });
    }

    pub fn fact(&mut self, agent: Option<&AgentName>, fact: Fact) {
        self.fact_at(agent, fact, self.now);
    }

    /// A replayed log already holds the facts of its own run.
    pub fn fact_at(&mut self, agent: Option<&AgentName>, fact: Fact, at: Time) {
        if self.mode == Mode::Live || matches!(fact, Fact::Verdict { .. } | Fact::Skipped { .. }) {
            self.log(agent, &fact.into(), at);
        }
    }

    pub fn note(&mut self, agent: Option<&AgentName>, text: String) {
        self.fact(
            agent,
            Fact::Note {
                text: self.masked(text),
            },
        );
    }

    pub fn warn(&mut self, topic: WarningTopic, text: Option<String>) {
        let Some(text) = text.map(|text| self.masked(text)) else {
            return drop(self.warnings.remove(&topic));
        };
        if self.warnings.insert(topic, text.clone()).as_ref() != Some(&text) {
            self.note(None, text);
        }
    }

    /// When `span` of waking time will have passed since `since`: time asleep is not time stuck.
    pub fn awake_deadline(&self, since: Time, span: Span) -> Time {
        let extend = |deadline: Time, &Absence { from, until: to }: &Absence| {
            if to > since && from < deadline {
                deadline + (to - from.max(since))
            } else {
                deadline
            }
        };
        self.meta.away.iter().fold(since + span, extend)
    }

    pub fn note_away(&mut self, since: Time) {
        let gap = self.now - since;
        for process in self.processes.values_mut() {
            process.shift(gap);
        }
        self.remember_away(since);
        self.fact(None, Fact::Away { since });
    }

    pub fn remember_away(&mut self, since: Time) {
        let away = &mut self.meta.edit().away;
        away.retain(|Absence { from, .. }| *from < since);
        if let Some(Absence { until: to, .. }) = away.last_mut() {
            *to = since.min(*to);
        }
        away.push(Absence {
            from: since,
            until: self.now,
        });
        if away.len() > AWAY_REMEMBERED {
            away.remove(0);
        }
    }

    pub fn next_deadline(&self) -> Option<Time> {
        let processes = self.processes.values().filter_map(Process::deadline);
        let chores = [
            self.checks_deadline(),
            self.notices.deadline(self.now),
            self.calendar_deadline(),
        ];
        let chores = chores.into_iter().flatten().filter(|_| self.acts());
        processes.chain(self.pauses.deadline()).chain(chores).min()
    }

    pub fn mark_all_changed(&mut self) {
        self.meta.edit();
        self.pauses.rows.mark_all_changed();
        self.runs.mark_all_changed();
        self.ledgers.mark_all_changed();
        self.checks.rows.mark_all_changed();
    }

    pub fn save(&mut self) {
        let Changes { rows, removed, .. } = &mut self.changes;
        rows.meta = self.meta.take_changed();
        self.pauses.rows.save(&mut rows.pauses, &mut removed.pauses);
        self.runs.save(&mut rows.runs, &mut removed.runs);
        self.ledgers.save(&mut rows.ledgers, &mut removed.ledgers);
        self.checks.rows.save(&mut rows.checks, &mut removed.checks);
        if !rows.pauses.is_empty() {
            self.pauses.rows.unload(beyond_history(
                self.pauses
                    .rows
                    .values()
                    .filter_map(|it| Some((it.closed_at?, it.id))),
            ));
        }
        if !rows.runs.is_empty() {
            self.runs.unload(beyond_history(
                self.runs
                    .values()
                    .filter_map(|it| Some((it.ended_at?, it.id))),
            ));
        }
        self.fed = 0;
    }
}

/// All but the latest of these closed rows.
fn beyond_history<I: Copy + Ord>(closed: impl Iterator<Item = (Time, I)>) -> Vec<I> {
    let mut closed: Vec<_> = closed.collect();
    closed.sort_unstable();
    closed
        .iter()
        .rev()
        .skip(limits::HISTORY)
        .map(|(_, id)| *id)
        .collect()
}
