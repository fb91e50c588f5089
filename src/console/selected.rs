//! Finds the selected things in a view. A list is empty where no agent is selected.

use crate::api::{
    Activity, AgentEntry, BudgetEntry, Burn, Detail, FindingEntry, MetricEntry, PauseEntry,
    RunEntry, Series, View,
};
use crate::present::{self, Explanation};

pub fn agent(view: &View) -> Option<&AgentEntry> {
    view.detail.as_ref().map(|detail| &detail.agent)
}

/// Returns the pause on the card, which may have closed.
pub fn pause(view: &View) -> Option<&PauseEntry> {
    view.card.as_ref().map(|card| &card.pause)
}

pub fn finding(view: &View) -> Option<&FindingEntry> {
    view.detail.as_ref()?.findings.current()
}

pub fn metrics(view: &View) -> &[Series] {
    list(view, |detail| &detail.metrics)
}

pub fn budgets(view: &View) -> &[BudgetEntry] {
    list(view, |detail| &detail.budgets)
}

pub fn burns(view: &View) -> &[Burn] {
    list(view, |detail| &detail.burn)
}

/// Returns the selected agent's feed, oldest first.
pub fn feed(view: &View) -> &[Activity] {
    list(view, |detail| &detail.activity)
}

/// Returns the selected agent's runs, latest first.
pub fn runs(view: &View) -> &[RunEntry] {
    list(view, |detail| &detail.runs)
}

fn list<'a, T>(view: &'a View, of_detail: impl FnOnce(&'a Detail) -> &'a [T]) -> &'a [T] {
    match &view.detail {
        Some(detail) => of_detail(detail),
        None => &[],
    }
}

/// Returns the entry of the feed that is this many back from the latest.
pub fn feed_entry(view: &View, back: usize) -> Option<&Activity> {
    feed(view).iter().rev().nth(back)
}

/// Returns the runs that worked on the selected finding, latest first.
pub fn attempts(view: &View) -> Vec<&RunEntry> {
    let Some(finding) = finding(view) else {
        return Vec::new();
    };

    let is_attempt = |run: &&RunEntry| run.finding.as_ref() == Some(&finding.id);

    runs(view).iter().filter(is_attempt).collect()
}

/// Explains the selected agent's verdict. The pause on the card is part of that if it is this agent's, and open.
pub fn explanation(view: &View) -> Option<Explanation> {
    let agent = agent(view)?;

    let metrics: Vec<MetricEntry> = metrics(view)
        .iter()
        .map(|series| series.metric.clone())
        .collect();

    let pauses = match pause(view) {
        Some(pause) if pause.agent == agent.name && pause.is_open() => std::slice::from_ref(pause),
        Some(_) | None => &[],
    };

    Some(present::explain(
        agent,
        &metrics,
        pauses,
        &view.calendar,
        view.now,
    ))
}
