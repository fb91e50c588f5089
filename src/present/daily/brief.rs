//! The agents that get no section: a line for each that did anything, and the names of the rest.

use super::agent_page::AgentPage;
use super::{changes, findings, lists, outcome, rule_answers, section};
use crate::present::document::{Phrase, TextRole};

const LINES: usize = 40;
const DELTAS: usize = 3;
const QUIET_NAMES: usize = 15;

pub fn lines(pages: &[&AgentPage]) -> Vec<Phrase> {
    let lines = pages.iter().map(|page| line(page));

    lists::first_of(lines, LINES)
}

/// Names the agents of which the period has nothing.
pub fn quiet_line(pages: &[&AgentPage]) -> Option<Phrase> {
    if pages.is_empty() {
        return None;
    }

    let names = pages
        .iter()
        .map(|page| Phrase::of_text(outcome::name_and_verdict(page).text()));
    let names = lists::first_of(names, QUIET_NAMES);

    let lead = Phrase::new(TextRole::Name, "No runs or changes");

    Some(Phrase::joined([lead, Phrase::joined(names, ", ")], ": "))
}

fn line(page: &AgentPage) -> Phrase {
    let mut parts = Vec::new();

    if let Some(work) = page.work {
        let until = work.until.as_ref();

        parts.extend(until.map(|until| outcome::until_phrase(until, page.report)));
        parts.extend(outcome::runs_in_brief(work));
    }

    let deltas = page.deltas_beside_changes();
    let each = deltas.iter().map(|it| section::delta_phrase(it, page));
    parts.extend(lists::first_of(each, DELTAS));

    parts.extend(page.changes().map(changes::in_brief));

    for (label, counts) in [("done", &page.done), ("failed", &page.failed)] {
        if !counts.is_empty() {
            let counts = findings::counts_phrase(counts);
            parts.push(Phrase::joined([Phrase::of_text(label), counts], " "));
        }
    }
    for (label, entries) in [("reported", &page.reported), ("queued", &page.waiting)] {
        if !entries.is_empty() {
            parts.push(Phrase::of_text(format!("{} {label}", entries.len())));
        }
    }

    parts.extend(rule_answers::in_brief(page));
    parts.extend(page.cost().map(Phrase::of_text));
    parts.extend(page.notes.iter().map(|it| Phrase::of_text(&it.evidence)));

    let facts = Phrase::joined(parts, "; ");

    Phrase::joined([outcome::name_and_verdict(page), facts], ": ")
}
