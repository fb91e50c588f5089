//! One agent's section: its outcome, deltas, changes, findings, last words and cost.

use super::agent_page::AgentPage;
use super::told::Told;
use super::{attention, changes, findings, last_words, lists, outcome, rule_answers};
use crate::api::Delta;
use crate::model::{COMMITS, Cause, USD, words};
use crate::present::document::{DocumentBlock, LabelledField, Phrase, TextRole};
use crate::present::entries;

const DELTAS: usize = 10;

/// `told` is what the page has said of the agent above its section.
pub fn blocks(page: &AgentPage, told: &mut Told) -> Vec<DocumentBlock> {
    // A reason goes with its finding, and is then not given again for its run.
    let findings = findings::fields(page, told);

    let mut fields = outcome::fields(page, told);
    fields.extend(page.notes.iter().map(|cause| note_field(cause, page)));
    fields.extend(deltas_field(page));
    fields.extend(changes::fields(page));
    fields.extend(findings);
    fields.extend(rule_answers::fields(page));
    fields.extend(last_words::fields(page, told));
    fields.extend(last_words::so_far_field(page, told));
    fields.extend(cost_field(page));

    vec![
        DocumentBlock::Heading(outcome::name_and_verdict(page)),
        DocumentBlock::Fields(fields),
    ]
}

/// Returns a change, the total that it led to, and what each unit of it cost.
pub fn delta_phrase(delta: &Delta, page: &AgentPage) -> Phrase {
    let mut text = format!("{} {}", delta.name, words::signed(delta.change));

    if let Some(total) = total_after(delta) {
        text += &format!(", to {total}");
    }

    let phrase = Phrase::of_text(text);

    match cost_of_each(delta, page) {
        Some(cost) => phrase.and(TextRole::Aside, format!(", at {cost} each")),
        None => phrase,
    }
}

/// Returns the total with its goal, unless the change says it all.
fn total_after(delta: &Delta) -> Option<String> {
    let value = delta.value?;

    match delta.goal {
        None if value == delta.change => None,
        // A count that is to come down is no fraction of its goal.
        Some(goal) if goal < value => Some(format!(
            "{} (goal {})",
            words::compact(value),
            words::compact(goal)
        )),
        Some(_) | None => Some(entries::value_over_goal(delta.value, delta.goal)),
    }
}

fn note_field(cause: &Cause, page: &AgentPage) -> LabelledField {
    let sentence = attention::cause_sentence(cause, page.report);

    LabelledField::new("Note", Phrase::of_text(sentence))
}

fn deltas_field(page: &AgentPage) -> Option<LabelledField> {
    let deltas = page.deltas_beside_changes();
    if deltas.is_empty() {
        return None;
    }

    let phrases = deltas.iter().map(|delta| delta_phrase(delta, page));
    let phrases = lists::first_of(phrases, DELTAS);

    Some(LabelledField::new("Deltas", Phrase::joined(phrases, "; ")))
}

fn cost_field(page: &AgentPage) -> Option<LabelledField> {
    let mut line = Phrase::of_text(page.cost()?);

    if let Some(each) = cost_per_commit(page) {
        line = line.and(TextRole::Aside, format!("; {each} a commit"));
    }

    Some(LabelledField::new("Cost", line))
}

/// It is given only if there were several, the deltas do not have it, and no busywork flatters it.
fn cost_per_commit(page: &AgentPage) -> Option<String> {
    let changes = page.changes()?;
    let delta = page.delta(COMMITS)?;

    let is_among_deltas = page.deltas_beside_changes().contains(&delta);
    if is_among_deltas || changes.commits.total < 2 || changes.busywork_commits > 0 {
        return None;
    }

    cost_of_each(delta, page)
}

/// Returns the spend for each unit of a delta: in dollars alone, if it has any.
fn cost_of_each(delta: &Delta, page: &AgentPage) -> Option<String> {
    let mut cost = delta.cost_per_outcome.clone();

    if cost.get(USD).is_some_and(|dollars| dollars.is_positive()) {
        cost.retain(|unit, _| unit == USD);
    }

    entries::cost_per_outcome(&cost, page.spend_marks())
}
