//! What the causes and views need to know of all an agent's findings.

use std::collections::BTreeMap;

use super::obstacles::Obstacle;
use super::row::{as_kept, is_in_queue, queue_order};
use crate::engine::duty::Mode;
use crate::engine::outbox::Outbox;
use crate::model::{FindingId, FindingRow, FindingState, Time};

/// Counts over the findings that are neither resolved nor dismissed.
#[derive(Default)]
pub struct Summary {
    /// Those with an action that is still owed.
    pub actionable: usize,
    /// Those that are only ever reported.
    pub reports: usize,
    /// The open tasks of its task file. They are in no other count.
    pub tasks: usize,
    pub running: usize,
    /// Those that were parked, or that their own text blocks.
    pub stranded: usize,
    /// By action.
    pub blocked: BTreeMap<String, Blockage>,
    pub first_blocked: Option<FindingId>,
    /// The next in the queue, whether or not its backoff is over.
    pub next: Option<FindingId>,
    /// The one that failed longest ago, and has not been tried since.
    pub neglected: Option<FindingId>,
    /// Those that are done, though their success left their metric where it was.
    pub without_effect: Vec<FindingId>,
    /// When any finding, even one that has been resolved since, was last tried.
    pub last_tried_at: Option<Time>,
    /// When an agent that works its own queue last finished an action.
    pub last_acted_at: Option<Time>,
}

/// The first obstacle that an action met, and how many of its findings are blocked.
pub struct Blockage {
    pub obstacle: Obstacle,
    pub count: usize,
}

/// A finding that is to be blocked or unblocked.
pub struct Blocking {
    pub id: FindingId,
    pub state: FindingState,
    pub why: Option<String>,
}

impl Summary {
    /// Adds a finding to the counts.
    pub fn count(&mut self, row: &FindingRow, obstacle: Option<Obstacle>) {
        if row.is_task() {
            self.tasks += usize::from(row.state.is_pending());
            return;
        }

        if !row.is_actionable() {
            self.reports += 1;
        } else if row.state.is_pending() {
            self.actionable += 1;
        }

        if row.is_done_without_effect() {
            self.without_effect.push(row.id.clone());
        }
        if row.state == FindingState::Running {
            self.running += 1;
        }
        if row.state == FindingState::Parked || matches!(obstacle, Some(Obstacle::Misread(_))) {
            self.stranded += 1;
        }

        if let Some(obstacle) = obstacle {
            self.first_blocked.get_or_insert_with(|| row.id.clone());

            let first = Blockage { obstacle, count: 0 };
            self.blocked
                .entry(row.action.clone())
                .or_insert(first)
                .count += 1;
        }
    }

    /// Finds the next finding, the most neglected one, and the last try and action.
    pub fn find_heads<'a>(&mut self, rows: impl Iterator<Item = &'a FindingRow> + Clone) {
        self.last_tried_at = rows.clone().filter_map(|row| row.tried_at).max();

        let own_actions = rows
            .clone()
            .filter(|row| !row.is_ours() && row.is_actionable() && !row.is_task());
        self.last_acted_at = own_actions.filter_map(|row| row.handled_at).max();

        let queue = rows
            .clone()
            .filter(|row| is_in_queue(row) && row.is_actionable() && !row.is_task());
        let next = queue.min_by(|a, b| queue_order(a, b));
        self.next = next.map(|row| row.id.clone());

        let failed = rows
            .filter(|row| row.failed_at.is_some())
            .filter(|row| !row.is_ours() || is_in_queue(row));
        let neglected = failed.min_by_key(|row| row.failed_at);
        self.neglected = neglected.map(|row| row.id.clone());
    }
}

/// The move that brings a finding in line with its obstacle, if it needs one.
pub fn blocking(row: &FindingRow, obstacle: Option<&Obstacle>, out: &Outbox) -> Option<Blocking> {
    let is_ours_to_block = if row.is_ours() {
        // A replayed queue was blocked and unblocked by its own supervisor.
        out.mode() != Mode::Replay
    } else {
        // A watched agent's own word on a failure stands beside our view of its cost.
        matches!(row.state, FindingState::Queued | FindingState::Blocked)
    };

    let why = obstacle.map(Obstacle::in_brief);
    let is_in_line = if row.state == FindingState::Blocked {
        row.why == why.clone().map(|why| as_kept(why, out.mask()))
    } else {
        why.is_none()
    };

    if !is_ours_to_block || is_in_line {
        return None;
    }

    let state = match why {
        Some(_) => FindingState::Blocked,
        None => FindingState::Queued,
    };

    Some(Blocking {
        id: row.id.clone(),
        state,
        why,
    })
}
