//! The report's first line, which may be all that a notification shows.

use std::collections::BTreeMap;

use super::agent_page::{AgentPage, is_counted_from_git};
use super::attention::Attention;
use super::{gaps, lists};
use crate::api::{ChangesReport, Delta, Report};
use crate::model::{Amount, COMMITS, FILES_CHANGED, words};
use crate::present::document::{Phrase, TextRole};

/// The headline names this many changes, and counts the rest.
const CHANGES: usize = 3;

/// So many metrics are added up over the agents.
const TOTALS: usize = 5;

/// Says who needs the reader, and names the first few changes or says that there were none.
pub fn of(report: &Report, attention: &Attention, pages: &[AgentPage]) -> Phrase {
    let changes: Vec<Phrase> = pages.iter().flat_map(changes_of).collect();

    let changes = if changes.is_empty() {
        Phrase::of_text(no_change(report))
    } else {
        Phrase::joined(lists::first_of(changes.into_iter(), CHANGES), ", ")
    };

    if attention.is_empty() {
        return changes;
    }

    let who = Phrase::new(TextRole::Bad, who_needs_the_reader(report, attention));

    Phrase::joined([who, changes], " · ")
}

/// Returns the total change of each metric that several agents moved. Busywork is left out.
pub fn shared_changes(pages: &[AgentPage]) -> Vec<String> {
    let mut by_metric = BTreeMap::<&str, Vec<Amount>>::new();

    for page in pages {
        // Agents that share a repository each have all of its history.
        let deltas = telling_deltas(page).into_iter();
        for delta in deltas.filter(|delta| !delta.from_history) {
            let changes = by_metric.entry(&delta.name).or_default();
            changes.push(without_busywork(delta, page));
        }

        // An agent with a metric of its own has commits, but no delta of them.
        let commits = page.changes().map_or(0, ChangesReport::commits_of_work);
        if commits > 0 && page.delta(COMMITS).is_none() {
            let changes = by_metric.entry(COMMITS).or_default();
            changes.push(Amount::count(commits));
        }
    }

    by_metric.retain(|_, changes| changes.len() > 1);

    let mut totals = Vec::new();
    for (metric, changes) in by_metric.into_iter().take(TOTALS) {
        let total = changes.into_iter().sum();
        totals.push(format!("{metric} {}", words::signed(total)));
    }

    totals
}

fn who_needs_the_reader(report: &Report, attention: &Attention) -> String {
    let agents = Vec::from_iter(attention.agents());

    let (who, verb) = match agents.as_slice() {
        [] => ("dogwatch".to_owned(), "needs"),
        [only] => (only.to_string(), "needs"),
        [first, second] => (format!("{first} and {second}"), "need"),
        many => (words::count(many.len(), "agent"), "need"),
    };

    if report.past {
        format!("{who} needed you")
    } else {
        format!("{who} {verb} you")
    }
}

fn changes_of(page: &AgentPage) -> Vec<Phrase> {
    let mut changes = Vec::new();

    for delta in telling_deltas(page) {
        let change = words::signed(without_busywork(delta, page));
        let named = format!("{} {} {change}", page.name, delta.name);

        changes.push(Phrase::of_text(named));
    }

    if changes.is_empty() && page.changes().is_some_and(|it| it.only_busywork) {
        changes.push(Phrase::of_text(format!("{} only busywork", page.name)));
    }

    changes
}

/// Returns the deltas that tell of progress. Changed files add nothing to commits, and neither
/// counts if it was all busywork.
fn telling_deltas<'a>(page: &AgentPage<'a>) -> Vec<&'a Delta> {
    let mut deltas = page.deltas.clone();

    if page.changes().is_some_and(|changes| changes.only_busywork) {
        deltas.retain(|delta| !is_counted_from_git(delta));
    }

    deltas.retain(|delta| without_busywork(delta, page) != Amount::ZERO);

    if deltas.iter().any(|delta| delta.name == COMMITS) {
        deltas.retain(|delta| delta.name != FILES_CHANGED);
    }

    deltas
}

fn without_busywork(delta: &Delta, page: &AgentPage) -> Amount {
    match page.changes() {
        Some(changes) if delta.name == COMMITS => {
            delta.change - Amount::count(changes.busywork_commits)
        }
        Some(_) | None => delta.change,
    }
}

fn no_change(report: &Report) -> String {
    if let Some(away) = gaps::long_downtime(report) {
        let away = words::age(away);

        format!("No change seen: dogwatch was down or asleep for {away}")
    } else if let Some(since) = report.flat_since {
        let flat_for = words::age(report.until - since);

        format!("No change: nothing has moved for {flat_for}")
    } else if report.past && report.agents.is_empty() {
        "No change: nothing is known of that day".to_owned()
    } else if report.deltas.is_empty() {
        "No change: no progress is measured".to_owned()
    } else {
        "No change".to_owned()
    }
}
