//! A task of the agent's task file, and what the file's word on it comes to.
//!
//! A task's `handled_at` says that it is counted as done, or was when it left the file.

use super::row;
use crate::model::{FindingRow, FindingState, FindingUpdate, Time};

/// What has become of a task, as it bears on the count of those that are done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskMove {
    /// It is new, or is as open or as done as it was.
    Neither,
    Ticked,
    Reopened,
    /// It was done when it left the file, and is back. A file that was cut short does that.
    Restored,
}

/// Applies an update to a task that was known before, or to a new one if `known` is `None`.
pub fn follow(
    row: &mut FindingRow,
    known: Option<&FindingRow>,
    update: FindingUpdate,
    at: Time,
) -> TaskMove {
    let state = update.state.unwrap_or(row.state);
    row::apply(row, update);

    let was_open = known.is_some_and(|known| known.handled_at.is_none());
    let was_done = known.is_some_and(|known| known.state == FindingState::Done);

    // A resolved finding is kept for a while from `not_before`, in which it may be restored.
    if state == FindingState::Resolved {
        row.state = state;
        row.not_before = Some(at);
        return TaskMove::Neither;
    }
    row.not_before = None;

    if state == FindingState::Done {
        row.state = state;
        row.handled_at.get_or_insert(at);

        return if was_open {
            row.attempts += 1;
            TaskMove::Ticked
        } else if known.is_some() && !was_done {
            TaskMove::Restored
        } else {
            TaskMove::Neither
        };
    }

    row.handled_at = None;
    if row.state != FindingState::Dismissed {
        row.state = state;
    }

    // The next plan may use the ids of the last for other tasks.
    if was_done && known.is_some_and(|known| has_same_subject(known, row)) {
        TaskMove::Reopened
    } else {
        TaskMove::Neither
    }
}

/// A title may have gained or lost a remark, such as the date on which it was done.
fn has_same_subject(first: &FindingRow, second: &FindingRow) -> bool {
    let first = first.title.as_deref().unwrap_or_default();
    let second = second.title.as_deref().unwrap_or_default();

    first.contains(second) || second.contains(first)
}
