//! Every agent's tail, and how much of each the store has.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::agent_tail::{AgentTail, FollowedTail};
use crate::api::{Reply, Tail, TailQuery};
use crate::engine::Engine;
use crate::model::{AgentName, RunId};
use crate::store::{KeptTail, Store};
use crate::supervisor::hub::{Hub, HubMessage};
use crate::supervisor::reader::Reader;
use crate::supervisor::secrets::Secrets;

/// How long a changed tail waits to be stored, and so how much of it a crash can lose.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

/// What is stored of a run's tail when it ends, and of an agent's at shutdown.
const FINAL_LINES: usize = 10_000;

/// What is stored of an agent's tail along the way. It is little, since a pause may wait for it.
const INTERIM_LINES: usize = 500;

pub struct Tails {
    hub: Arc<Hub>,
    by_agent: BTreeMap<AgentName, TrackedTail>,
    /// When the changed tails are to be stored. None while none has changed.
    due_at: Option<Instant>,
}

struct TrackedTail {
    tail: Arc<AgentTail>,
    /// The cursor up to which it has been stored.
    saved_cursor: u64,
}

/// Where the lines that a caller asks for are.
pub enum TailLookup {
    InMemory(FollowedTail),
    /// They are an earlier run's, and this reply has them from the store.
    Stored(Reply),
}

impl Tails {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self {
            hub,
            by_agent: BTreeMap::new(),
            due_at: None,
        }
    }

    /// Returns an agent's tail. It goes on from what an earlier supervisor stored.
    pub fn of(&mut self, agent: &AgentName, store: &Store) -> Arc<AgentTail> {
        let tracked = self
            .by_agent
            .entry(agent.clone())
            .or_insert_with(|| load(agent, store, &self.hub));

        tracked.tail.clone()
    }

    pub fn forget(&mut self, agent: &AgentName) {
        self.by_agent.remove(agent);
    }

    /// Finds the lines that a query about a known agent asks for.
    pub fn look_up(&mut self, query: TailQuery, engine: &Engine, store: &Store) -> TailLookup {
        let reader = Reader::live(engine, store);
        let tail = self.of(&query.agent, store);
        let run = reader.tail_run(&query);

        if run.is_some_and(|run| !tail.has_run(run)) {
            return TailLookup::Stored(reader.stored_tail(query));
        }

        TailLookup::InMemory(FollowedTail { tail, query, run })
    }

    /// Answers a request for a tail as it stands.
    pub fn read(&mut self, query: TailQuery, engine: &Engine, store: &Store) -> Reply {
        if let Err(problem) = Reader::live(engine, store).check_agent(&query.agent) {
            return Reply::Refused(problem);
        }

        match self.look_up(query, engine, store) {
            TailLookup::Stored(reply) => reply,
            TailLookup::InMemory(found) => Reply::Tail(
                found
                    .tail
                    .read(&found.ring_query(), &self.hub.secrets().masker()),
            ),
        }
    }

    /// Stores the tail of a run that has ended.
    pub fn save_run(&self, agent: &AgentName, run: RunId, store: &Store) {
        if let Some(TrackedTail { tail, .. }) = self.by_agent.get(agent) {
            let lines = tail.lines_of_run(run, FINAL_LINES, &self.hub.secrets().masker());

            save(vec![KeptTail::of_run(agent, run, lines)], store);
        }
    }

    /// Has the changed tails stored before long.
    pub fn record_change(&mut self) {
        self.due_at.get_or_insert(Instant::now() + SAVE_INTERVAL);
    }

    /// Returns when the changed tails are to be stored, if any has changed.
    pub fn deadline(&self) -> Option<Instant> {
        self.due_at
    }

    /// Stores the ends of the tails that have changed, if that is due.
    pub fn save_if_due(&mut self, store: &Store) {
        if self.due_at.take_if(|at| *at <= Instant::now()).is_none() {
            return;
        }

        let mut ends = Vec::new();

        for (agent, tracked) in &mut self.by_agent {
            report_next_change(&tracked.tail, &self.hub);

            if tracked.tail.cursor() != tracked.saved_cursor {
                let end = read_end(&tracked.tail, INTERIM_LINES, self.hub.secrets());

                tracked.saved_cursor = end.cursor;
                ends.push(KeptTail::latest(agent, end.lines));
            }
        }

        save(ends, store);
    }

    /// Stores every tail at shutdown. What was stored along the way was only their ends.
    pub fn save_all(&self, store: &Store) {
        for (agent, tracked) in &self.by_agent {
            let end = read_end(&tracked.tail, FINAL_LINES, self.hub.secrets());

            save(vec![KeptTail::latest(agent, end.lines)], store);
        }
    }
}

fn load(agent: &AgentName, store: &Store, hub: &Arc<Hub>) -> TrackedTail {
    let lines = store.tail(agent, None).unwrap_or_else(|error| {
        tracing::warn!(%agent, "a stored tail cannot be read: {error:#}");
        Vec::new()
    });

    let tail = Arc::new(AgentTail::default());
    for line in lines {
        tail.push_lines(&line.source, &(line.text + "\n"), line.at);
    }

    report_next_change(&tail, hub);

    TrackedTail {
        saved_cursor: tail.cursor(),
        tail,
    }
}

fn report_next_change(tail: &AgentTail, hub: &Arc<Hub>) {
    let hub = hub.clone();

    tail.at_next_change(move || hub.send(HubMessage::TailChanged));
}

fn read_end(tail: &AgentTail, lines: usize, secrets: &Secrets) -> Tail {
    let query = TailQuery {
        lines,
        ..TailQuery::default()
    };

    tail.read(&query, &secrets.masker())
}

/// A tail that cannot be stored is still in memory, and the next commit reports the failing store.
fn save(mut tails: Vec<KeptTail>, store: &Store) {
    tails.retain(|tail| !tail.lines.is_empty());
    if tails.is_empty() {
        return;
    }

    if let Err(error) = store.keep_tails(&tails) {
        tracing::debug!(count = tails.len(), "tails could not be stored: {error:#}");
    }
}
