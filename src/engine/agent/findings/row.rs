//! One finding: its place in the queue, and what its events do to it.

use std::cmp::{Ordering, Reverse};
use std::mem;

use crate::engine::mask::Mask;
use crate::model::{Amount, FindingRow, FindingState, FindingUpdate, Span, Time, words};

/// Of a finding's title, or the reason for its state, this much is kept.
const TEXT_BYTES: usize = 500;

/// A finding has moved in a queue that is not ours.
pub struct Followed {
    pub action: String,
    /// The metric that its action should move.
    pub moves: Option<String>,
    /// Whether the move was a new try at it.
    pub is_attempt: bool,
    /// When the agent took it up, as near as can be told.
    pub began_at: Time,
}

/// Whether it waits for a try.
pub fn is_in_queue(row: &FindingRow) -> bool {
    matches!(
        row.state,
        FindingState::Queued | FindingState::Failed | FindingState::Refused
    )
}

/// When a finding's turn comes: higher priority first, then age, then the order of the scan that found it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FindingTurn {
    priority: Reverse<Amount>,
    queued_at: Time,
    place: u32,
}

impl FindingTurn {
    pub fn of(row: &FindingRow) -> Self {
        Self {
            priority: Reverse(row.priority),
            queued_at: row.queued_at,
            place: row.place,
        }
    }
}

/// By their places, and then by their ids.
pub fn queue_order(first: &FindingRow, second: &FindingRow) -> Ordering {
    let by_place = FindingTurn::of(first).cmp(&FindingTurn::of(second));

    by_place.then_with(|| first.id.cmp(&second.id))
}

/// Whether it may make room for a new one. A scanner's findings stay for as long as it still finds them.
pub fn is_settled(row: &FindingRow) -> bool {
    let is_over_for_agent = !row.is_ours() && !row.state.is_pending();

    row.state == FindingState::Resolved || is_over_for_agent
}

/// The reason for a finding's state as it is kept: masked, and on one short line.
pub fn as_kept(why: String, mask: &Mask) -> String {
    words::line(&mask.hide(why), TEXT_BYTES)
}

/// Sets the fields that an update gives, and leaves the rest.
pub fn apply(row: &mut FindingRow, update: FindingUpdate) {
    if let Some(action) = update.action {
        row.action = action;
    }
    if let Some(priority) = update.priority {
        row.priority = priority;
    }
    if let Some(title) = update.title {
        row.title = Some(words::clip(&title, TEXT_BYTES));
    }

    row.target = update.target.or(row.target.take());
    row.cost = update.cost.or(row.cost.take());
    row.budget = update.budget.or(row.budget.take());
    row.moves = update.moves.or(row.moves.take());
}

/// Moves a finding as its agent says. Returns None if it was running or done already.
pub fn follow(
    row: &mut FindingRow,
    state: FindingState,
    at: Time,
    last_handled: Option<Time>,
) -> Option<Followed> {
    let before = mem::replace(&mut row.state, state);
    if before == state && matches!(state, FindingState::Done | FindingState::Running) {
        return None;
    }

    let was_running = before == FindingState::Running;
    let is_outcome = matches!(state, FindingState::Done | FindingState::Failed);
    let is_attempt = state == FindingState::Running || (is_outcome && !was_running);

    // An agent that did not say when it began did so after it had finished with the last.
    let began_at = if was_running {
        row.tried_at
    } else {
        last_handled.map(|at| at + Span::milliseconds(1))
    };

    row.why = None;
    if is_attempt {
        row.attempts += 1;
    }
    record_time(row, at);

    Some(Followed {
        action: row.action.clone(),
        moves: row.moves.clone(),
        is_attempt,
        began_at: began_at.unwrap_or(row.queued_at).min(at),
    })
}

/// Records when the finding came to its present state.
fn record_time(row: &mut FindingRow, at: Time) {
    match row.state {
        FindingState::Running => {
            row.tried_at = Some(at);
            row.failed_at = None;
        }
        FindingState::Done => {
            row.handled_at = Some(at);
            row.failed_at = None;
        }
        FindingState::Reported => row.handled_at = Some(at),
        FindingState::Failed | FindingState::Refused => row.failed_at = Some(at),
        FindingState::Resolved | FindingState::Dismissed | FindingState::Parked => {
            row.failed_at = None;
        }
        FindingState::Queued | FindingState::Blocked => {}
    }
}
