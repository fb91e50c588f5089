//! What became of an agent's findings, and what it has left waiting.

use std::collections::BTreeMap;

use super::agent_page::AgentPage;
use super::lists;
use super::told::Told;
use crate::api::{Count, FindingEntry, FindingReport, FindingsReport};
use crate::model::{FindingState, words};
use crate::present::document::{LabelledField, Phrase, TextRole};

/// So many are listed under each label.
const FINDINGS: usize = 10;

pub fn fields(page: &AgentPage, told: &mut Told) -> Vec<LabelledField> {
    let none = FindingsReport::default();
    let filed = page.work.map_or(&none, |work| &work.findings);

    let fields = [
        done_field(page, filed, told),
        failed_field(page, filed, told),
        reported_field(page, filed),
        waiting_field(page, filed, told),
    ];

    fields.into_iter().flatten().collect()
}

/// Counts each action: `review × 3, fix × 1`.
pub fn counts_phrase(counts: &[&Count]) -> Phrase {
    let each = counts
        .iter()
        .map(|count| Phrase::of_text(format!("{} × {}", count.name, count.amount)));

    Phrase::joined(lists::first_of(each, FINDINGS), ", ")
}

fn done_field(page: &AgentPage, filed: &FindingsReport, told: &mut Told) -> Option<LabelledField> {
    if page.done.is_empty() {
        return None;
    }

    let lines = filed.done.listed.iter().map(|it| done_line(it, told));
    let lines = lists::shortened(lines, FINDINGS, filed.done.total);

    Some(LabelledField::new("Done", counts_phrase(&page.done)).with_items(lines))
}

fn done_line(finding: &FindingReport, told: &mut Told) -> Phrase {
    let line = id_and_title(&finding.id, finding.title.as_deref());
    if finding.failures == 0 {
        return line;
    }

    let failures = words::count(finding.failures, "failure");
    let why = reason(finding.why.as_deref(), told);

    line.and(TextRole::Aside, format!(" (after {failures}{why})"))
}

/// A finding that failed and was then done is told of as done.
fn failed_field(
    page: &AgentPage,
    filed: &FindingsReport,
    told: &mut Told,
) -> Option<LabelledField> {
    let were_all_mended = filed.failed.total == 0 && filed.done.total > 0;
    if page.failed.is_empty() || were_all_mended {
        return None;
    }

    let lines = filed.failed.listed.iter().map(|it| failed_line(it, told));
    let lines = lists::shortened(lines, FINDINGS, filed.failed.total);

    Some(LabelledField::new("Failed", counts_phrase(&page.failed)).with_items(lines))
}

fn failed_line(finding: &FindingReport, told: &mut Told) -> Phrase {
    let mut fate = "failed".to_owned();
    if finding.failures > 1 {
        fate += &format!(" {} times", finding.failures);
    }
    if finding.state == FindingState::Parked {
        fate += " and was parked";
    }

    let why = match finding.why.as_deref() {
        Some(why) if told.has(&lists::remark(why)) => ", as above".to_owned(),
        why => reason(why, told),
    };

    id_and_title(&finding.id, finding.title.as_deref())
        .and_text(" (")
        .and(TextRole::Bad, fate)
        .and_text(format!("{why})"))
}

fn reported_field(page: &AgentPage, filed: &FindingsReport) -> Option<LabelledField> {
    let new = &filed.reported;
    if new.total + filed.unchanged == 0 {
        return reported_without_filings(&page.reported);
    }

    let mut counts = Vec::new();
    if new.total > 0 {
        counts.push(format!("{} new", new.total));
    }
    if filed.unchanged > 0 {
        counts.push(format!("{} unchanged", filed.unchanged));
    }

    let lines = new.listed.iter();
    let lines = lines.map(|it| id_and_title(&it.id, it.title.as_deref()));
    let lines = lists::shortened(lines, FINDINGS, new.total);

    Some(LabelledField::new("Reported", Phrase::of_text(counts.join(", "))).with_items(lines))
}

/// A host or a store of the first release cannot tell which are new.
fn reported_without_filings(findings: &[&FindingEntry]) -> Option<LabelledField> {
    if findings.is_empty() {
        return None;
    }

    let lines = findings.iter();
    let lines = lines.map(|it| id_and_title(&it.id, it.title.as_deref()));
    let lines = lists::first_of(lines, FINDINGS);

    let count = Phrase::of_text(findings.len().to_string());

    Some(LabelledField::new("Reported", count).with_items(lines))
}

/// What findings that wait for the same reason have in common. The fields are in the order of sorting.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WaitReason<'a> {
    state: FindingState,
    action: &'a str,
    why: Option<&'a str>,
}

/// Folds the findings that wait for the same reason, and leaves out those just listed as failed.
fn waiting_field(
    page: &AgentPage,
    filed: &FindingsReport,
    told: &mut Told,
) -> Option<LabelledField> {
    let is_listed = |finding: &FindingEntry| {
        let mut failed = filed.failed.listed.iter();

        failed.any(|it| it.id == finding.id && it.state == finding.state)
    };

    let mut groups = BTreeMap::<WaitReason, Vec<&FindingEntry>>::new();
    for finding in page.waiting.iter().filter(|it| !is_listed(it)) {
        let wait = WaitReason {
            state: finding.state,
            action: &finding.action,
            why: finding.why.as_deref(),
        };
        groups.entry(wait).or_default().push(finding);
    }

    let lines = groups.iter();
    let lines = lines.map(|(wait, group)| waiting_line(wait, group, told));
    let mut lines = lists::first_of(lines, FINDINGS);

    if lines.len() > 1 {
        let total: usize = groups.values().map(Vec::len).sum();
        let total = Phrase::of_text(total.to_string());

        return Some(LabelledField::new("Queued", total).with_items(lines));
    }

    Some(LabelledField::new("Queued", lines.pop()?))
}

fn waiting_line(wait: &WaitReason, group: &[&FindingEntry], told: &mut Told) -> Phrase {
    let subject = match group {
        [only] => id_and_title(&only.id, only.title.as_deref()),
        several => Phrase::of_text(format!("{} × {}", wait.action, several.len())),
    };

    subject.and_text(format!(" ({}{})", wait.state, reason(wait.why, told)))
}

fn id_and_title(id: &str, title: Option<&str>) -> Phrase {
    let id = lists::remark(id);

    match title {
        Some(title) => Phrase::of_text(format!("{id}: {}", lists::remark(title))),
        None => Phrase::of_text(id),
    }
}

/// Returns a colon and the reason, or nothing if there is none or it has been told.
fn reason(why: Option<&str>, told: &mut Told) -> String {
    let Some(why) = why.map(lists::remark) else {
        return String::new();
    };
    if told.has(&why) {
        return String::new();
    }

    told.add(&Phrase::of_text(&why));

    format!(": {why}")
}
