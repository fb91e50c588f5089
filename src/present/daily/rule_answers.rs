//! The pauses that standing rules answered for an agent.

use std::cmp::Reverse;

use super::agent_page::AgentPage;
use super::lists;
use crate::api::Count;
use crate::model::{Amount, words};
use crate::present::document::{LabelledField, Phrase};

/// A field names no more rules than this.
const RULES: usize = 10;

/// Returns a field for its resumes and one for its cancels, each with the rules that gave them, the most used first.
pub fn fields(page: &AgentPage) -> Vec<LabelledField> {
    let mut fields = Vec::new();

    for (label, counts) in [
        ("Resumed", &page.resumed_by_rules),
        ("Cancelled", &page.cancelled_by_rules),
    ] {
        if !counts.is_empty() {
            let mut counts = counts.clone();
            counts.sort_by_key(|count| Reverse(count.amount));

            fields.push(LabelledField::new(label, by_rule(&counts)));
        }
    }

    fields
}

/// Counts each rule's answers: `2 pauses by rule 1 (pytest), 1 pause by rule 2 (ls)`.
fn by_rule(counts: &[&Count]) -> Phrase {
    let each = counts.iter().map(|count| {
        let pauses = words::count(count.amount, "pause");

        Phrase::of_text(format!("{pauses} by {}", count.name))
    });

    Phrase::joined(lists::first_of(each, RULES), ", ")
}

/// Returns only how many there were: `41 resumed by rules`.
pub fn in_brief(page: &AgentPage) -> Vec<Phrase> {
    let answers = [
        ("resumed", &page.resumed_by_rules),
        ("cancelled", &page.cancelled_by_rules),
    ];

    answers
        .into_iter()
        .filter(|(_, counts)| !counts.is_empty())
        .map(|(did, counts)| Phrase::of_text(format!("{} {did} by rules", total(counts))))
        .collect()
}

fn total(counts: &[&Count]) -> Amount {
    counts.iter().map(|count| count.amount).sum()
}
