//! Findings as the snapshot lists them.

use std::cmp::Ordering;

use crate::api::FindingEntry;
use crate::engine::{Agent, is_in_queue, queue_order};
use crate::model::{FindingRow, FindingState};

/// All an agent's findings, in the order in which they are shown.
pub fn entries(agent: &Agent) -> Vec<FindingEntry> {
    let mut rows: Vec<&FindingRow> = agent.findings().shown().collect();
    rows.sort_by(|a, b| shown_order(a, b));

    rows.into_iter().map(entry).collect()
}

/// What is running, then what is stuck, then the queue in its own order, then what is settled.
/// Within each, those with an action come before those that are only reported.
pub fn shown_order(first: &FindingRow, second: &FindingRow) -> Ordering {
    let by_group = group_of(first).cmp(&group_of(second));

    by_group
        .then(second.is_actionable().cmp(&first.is_actionable()))
        .then_with(|| queue_order(first, second))
}

fn group_of(row: &FindingRow) -> FindingState {
    if is_in_queue(row) {
        FindingState::Queued
    } else {
        row.state
    }
}

pub fn entry(row: &FindingRow) -> FindingEntry {
    FindingEntry {
        agent: row.agent.clone(),
        id: row.id.clone(),
        action: row.action.clone(),
        target: row.target.clone(),
        title: row.title.clone(),
        priority: row.priority,
        state: row.state,
        attempts: row.attempts,
        not_before: row.not_before,
        why: row.why.clone(),
        queued_at: row.queued_at,
        handled_at: row.handled_at,
    }
}
