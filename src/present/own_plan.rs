//! The steps of an agent's own plan, as findings.

use crate::api::{FindingEntry, FindingOrder, Query, contains};
use crate::engine::Agent;
use crate::model::{Amount, PLAN};

/// Its steps, in its own order.
pub fn entries(agent: &Agent) -> Vec<FindingEntry> {
    let steps = agent.session().row().plan.steps().iter();

    let entries = steps.map(|step| FindingEntry {
        agent: agent.name().clone(),
        id: step.finding_id(),
        action: PLAN.to_owned(),
        target: None,
        title: Some(step.title.clone()),
        priority: Amount::ZERO,
        state: step.state.into(),
        attempts: 0,
        not_before: None,
        why: None,
        queued_at: step.added_at,
        handled_at: step.done_at,
    });

    entries.collect()
}

/// Those that pass a query's filter, in its order.
pub fn entries_for(agent: &Agent, query: &Query) -> Vec<FindingEntry> {
    let mut entries = entries(agent);
    entries.retain(|entry| passes(entry, &query.finding_filter));

    match query.finding_order {
        FindingOrder::Age => entries.sort_by_key(|entry| entry.queued_at),
        FindingOrder::Name => entries.sort_by(|a, b| a.title.cmp(&b.title)),
        FindingOrder::Queue | FindingOrder::Attempts => {}
    }

    entries
}

fn passes(entry: &FindingEntry, filter: &str) -> bool {
    let title = entry.title.as_deref().unwrap_or_default();
    let texts = [entry.id.as_str(), entry.state.as_str(), title];

    texts.into_iter().any(|text| contains(text, filter))
}
