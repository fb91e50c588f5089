//! Finds the selected things in a view. A list is empty where no agent is selected.

use super::step::{self, Stepped};
use crate::api::{
    Activity, AgentEntry, BudgetEntry, Burn, Detail, FindingEntry, MetricEntry, PauseEntry,
    PauseLine, RunEntry, Series, View,
};
use crate::model::RunId;
use crate::present::{self, Explanation};

pub fn agent(view: &View) -> Option<&AgentEntry> {
    view.detail.as_ref().map(|detail| &detail.agent)
}

/// Returns the folder that the selected agent works in, if that is known.
pub fn folder(view: &View) -> Option<&str> {
    agent(view)?.identity.cwd.as_deref()
}

/// Returns the pause on the card, which may have closed.
pub fn pause(view: &View) -> Option<&PauseEntry> {
    view.card.as_ref().map(|card| &card.pause)
}

/// Returns the open pause after the card's, going round. With no card, it is the oldest.
pub fn next_pause(view: &View) -> Option<&PauseLine> {
    let after = view
        .card
        .as_ref()
        .and(view.pauses.get(view.pauses.selected + 1));

    after.or(view.oldest_pause.as_ref())
}

/// Returns the open pause before the card's, going round. With no card, it is the newest.
pub fn previous_pause(view: &View) -> Option<&PauseLine> {
    let place = view.card.as_ref().and(view.pauses.selected.checked_sub(1));

    place
        .and_then(|place| view.pauses.get(place))
        .or(view.newest_pause.as_ref())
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

/// Moves to a later run, or an earlier one if `by` is negative. After the last run comes `None`.
pub fn step_run(run: &mut Option<RunId>, by: isize, view: &View) -> Stepped {
    let earliest_first = runs(view).iter().rev();
    let mut choices: Vec<_> = earliest_first.map(|run| Some(run.id)).collect();
    choices.push(None);

    let place = choices.iter().position(|choice| choice == run);
    let mut place = place.unwrap_or(choices.len() - 1);
    let stepped = step::take(&mut place, by, choices.len());

    *run = choices[place];
    stepped
}

fn list<'a, T>(view: &'a View, of_detail: impl FnOnce(&'a Detail) -> &'a [T]) -> &'a [T] {
    match &view.detail {
        Some(detail) => of_detail(detail),
        None => &[],
    }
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
