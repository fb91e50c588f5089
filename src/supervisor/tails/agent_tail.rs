//! One agent's tail, which both threads use.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::api::{Tail, TailQuery};
use crate::model::{RunId, TailLine, Time, limits};
use crate::os;
use crate::text::{self, Masker};
use crate::transport::{self, RingId};

type Callback = Box<dyn FnOnce() + Send>;

/// The rings of everything that writes for one agent. Lines are masked when they are read.
#[derive(Default)]
pub struct AgentTail {
    rings: Mutex<transport::Rings>,
    changed: watch::Sender<()>,
    at_next_change: Mutex<Option<Callback>>,
}

impl AgentTail {
    /// Opens a ring of `capacity` bytes, whose lines are marked with `source`.
    pub fn writer(
        self: &Arc<Self>,
        source: &str,
        run: Option<RunId>,
        capacity: usize,
    ) -> TailWriter {
        TailWriter {
            tail: self.clone(),
            ring: self.rings().open(source, run, capacity),
        }
    }

    /// Adds lines that come from no writer of ours.
    pub fn push_lines(&self, source: &str, text: &str, at: Time) {
        self.rings()
            .push_lines(source, text, limits::DEFAULT_MAX_TAIL, at);
        self.announce_change();
    }

    /// Returns the lines that a query asks for.
    pub fn read(&self, query: &TailQuery, masker: &Masker) -> Tail {
        let mut rings = self.rings();

        Tail {
            query: query.clone(),
            lines: rings.lines(query.run, query.after, query.lines, masker),
            cursor: rings.cursor(),
        }
    }

    /// Returns the last `count` lines of one run.
    pub fn lines_of_run(&self, run: RunId, count: usize, masker: &Masker) -> Vec<TailLine> {
        self.rings().lines(Some(run), None, count, masker)
    }

    /// Returns a number that rises with every line.
    pub fn cursor(&self) -> u64 {
        self.rings().cursor()
    }

    /// Returns whether a run's lines are still in memory.
    pub fn has_run(&self, run: RunId) -> bool {
        self.rings().has_run(run)
    }

    /// Returns a receiver that is woken by every change.
    pub fn watch(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Has `callback` called once, at the next change, in place of any that still waits.
    pub fn at_next_change(&self, callback: impl FnOnce() + Send + 'static) {
        *self.callback() = Some(Box::new(callback));
    }

    fn announce_change(&self) {
        self.changed.send_replace(());

        if let Some(callback) = self.callback().take() {
            callback();
        }
    }

    fn callback(&self) -> MutexGuard<'_, Option<Callback>> {
        let callback = self.at_next_change.lock();

        callback.unwrap_or_else(PoisonError::into_inner)
    }

    fn rings(&self) -> MutexGuard<'_, transport::Rings> {
        self.rings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One writer's ring, which closes when it is dropped.
pub struct TailWriter {
    tail: Arc<AgentTail>,
    ring: RingId,
}

impl TailWriter {
    pub fn push(&self, bytes: &[u8]) {
        self.tail.rings().push(self.ring, bytes, os::now());
        self.tail.announce_change();
    }

    /// Returns its last `count` lines as plain text, with their indents and the blank ones between them.
    pub fn last_text(&self, count: usize, masker: &Masker) -> String {
        let lines = self.last_plain_lines(count, masker);

        lines.join("\n").trim_end().to_owned()
    }

    /// Returns each of its last `count` lines as plain text.
    pub fn last_plain_lines(&self, count: usize, masker: &Masker) -> Vec<String> {
        let lines = self.tail.rings().lines_of(self.ring, count, masker);

        lines
            .iter()
            .map(|line| text::plain(&line.text).into_owned())
            .collect()
    }
}

impl Drop for TailWriter {
    fn drop(&mut self) {
        self.tail.rings().close(self.ring, os::now());
        self.tail.announce_change();
    }
}

/// A tail in memory, and what a caller wants of it.
pub struct FollowedTail {
    pub tail: Arc<AgentTail>,
    /// The query as the caller sent it.
    pub query: TailQuery,
    /// The run under which the lines that it asks for are kept.
    pub run: Option<RunId>,
}

impl FollowedTail {
    /// Returns the query by which the lines are found.
    pub fn ring_query(&self) -> TailQuery {
        TailQuery {
            run: self.run,
            ..self.query.clone()
        }
    }
}
