//! The agents' tails: written by their sources, read by consoles, and stored now and then. None of it passes
//! through the engine.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use super::*;
use crate::text::Masker;
use crate::transport::{self, RingId};

const STORE_EVERY: Duration = Duration::from_secs(5);
/// What is stored of an agent's or a run's tail.
const STORED_LINES: usize = 10_000;

#[derive(Default)]
pub struct AgentTail {
    rings: Mutex<transport::Tails>,
    pub changed: watch::Sender<()>,
}

/// One writer's ring, which closes when it is dropped.
pub struct Writer {
    tail: Arc<AgentTail>,
    ring: RingId,
}

#[derive(Default)]
pub struct Tails {
    /// Each with the cursor up to which it has been stored.
    by_agent: BTreeMap<String, (Arc<AgentTail>, u64)>,
    stored_at: Option<Instant>,
}

impl AgentTail {
    fn rings(&self) -> MutexGuard<'_, transport::Tails> {
        self.rings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn writer(self: &Arc<Self>, source: &str, run: Option<RunId>, capacity: usize) -> Writer {
        Writer {
            tail: self.clone(),
            ring: self.rings().open(source, run, capacity),
        }
    }

    pub fn push_lines(&self, source: &str, text: &str, at: Time) {
        self.rings()
            .push_lines(source, text, limits::DEFAULT_MAX_TAIL, at);
        self.changed.send_replace(());
    }

    pub fn read(&self, query: &TailQuery, masker: &Masker) -> Tail {
        let mut rings = self.rings();
        Tail {
            query: query.clone(),
            lines: rings.lines(query.run, query.after, query.lines, masker),
            cursor: rings.cursor(),
        }
    }
}

impl Writer {
    pub fn push(&self, bytes: &[u8]) {
        self.tail.rings().push(self.ring, bytes, os::now());
        self.tail.changed.send_replace(());
    }

    pub fn last_lines(&self, count: usize, masker: &Masker) -> Vec<String> {
        let lines = self.tail.rings().lines_of(self.ring, count, masker);
        lines
            .iter()
            .map(|line| crate::text::plain(&line.text).trim().to_owned())
            .filter(|line| !line.is_empty())
            .collect()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.tail.rings().close(self.ring, os::now());
        self.tail.changed.send_replace(());
    }
}

impl Supervisor {
    /// It goes on from what an earlier supervisor stored.
    pub(super) fn tail(&mut self, agent: &str) -> Arc<AgentTail> {
        if let Some((tail, _)) = self.tails.by_agent.get(agent) {
            return tail.clone();
        }
        let tail = Arc::new(AgentTail::default());
        for line in self.store.tail(agent, None).unwrap_or_default() {
            tail.push_lines(&line.source, &(line.text + "\n"), line.at);
        }
        let cursor = tail.rings().cursor();
        self.tails
            .by_agent
            .insert(agent.into(), (tail.clone(), cursor));
        tail
    }

    pub(super) fn forget_tail(&mut self, agent: &str) {
        self.tails.by_agent.remove(agent);
    }

    pub(super) fn serve_tail(&mut self, query: TailQuery, follow: bool, caller: &Caller) {
        if let Some(why) = crate::present::unknown_agent(&self.engine, &query.agent) {
            return caller.reply(if follow {
                Reply::Tail(Tail {
                    query,
                    ..Tail::default()
                })
            } else {
                Reply::Refused(why)
            });
        }
        let (tail, run) = (
            self.tail(&query.agent),
            query.run.map(|run| self.engine.tail_of(run).unwrap_or(run)),
        );
        if run.is_some_and(|run| !tail.rings().has_run(run)) {
            caller.follow_tail(None);
            return caller.reply(offline::tail(&self.engine, &self.store, query));
        }
        match follow {
            true => caller.follow_tail(Some((tail, query, run))),
            false => caller.reply(Reply::Tail(
                tail.read(&TailQuery { run, ..query }, &self.hub.secrets.masker()),
            )),
        }
    }

    // A tail that cannot be stored is still in memory, and the failing store is reported by the next commit.
    pub(super) fn keep_run_tail(&mut self, agent: &str, run: RunId) {
        let Some((tail, _)) = self.tails.by_agent.get(agent) else {
            return;
        };
        let lines = tail
            .rings()
            .lines(Some(run), None, STORED_LINES, &self.hub.secrets.masker());
        if !lines.is_empty() {
            let _ = self.store.keep_tail(agent, Some(run), &lines);
        }
    }

    pub(super) fn keep_tails_if_due(&mut self) {
        if self
            .tails
            .stored_at
            .get_or_insert_with(Instant::now)
            .elapsed()
            >= STORE_EVERY
        {
            self.tails.stored_at = Some(Instant::now());
            self.keep_changed_tails(STORED_LINES / 20);
        }
    }

    pub(super) fn keep_tails(&mut self) {
        // What was stored along the way was only their ends.
        for (_, stored) in self.tails.by_agent.values_mut() {
            *stored = 0;
        }
        self.keep_changed_tails(STORED_LINES);
    }

    fn keep_changed_tails(&mut self, lines: usize) {
        for (agent, (tail, stored)) in self
            .tails
            .by_agent
            .iter_mut()
            .filter(|(_, (tail, stored))| tail.rings().cursor() != *stored)
        {
            let tail = tail.read(
                &TailQuery {
                    lines,
                    ..TailQuery::default()
                },
                &self.hub.secrets.masker(),
            );
            *stored = tail.cursor;
            if !tail.lines.is_empty() {
                let _ = self.store.keep_tail(agent, None, &tail.lines);
            }
        }
    }
}
