//! The pauses that standing rules answered for an agent.

use std::cmp::Reverse;

use super::agent_page::AgentPage;
use super::findings::counts_phrase;
use crate::api::Count;
use crate::model::Amount;
use crate::present::document::{LabelledField, Phrase};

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

            let lead = Phrase::of_text(format!("{} by rules", total(&counts)));

            fields.push(LabelledField::new(
                label,
                Phrase::joined([lead, counts_phrase(&counts)], ": "),
            ));
        }
    }

    fields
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
