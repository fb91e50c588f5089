//! The report: deltas first, then what was done, spent, failed and left waiting.
//!
//! It is Markdown, so all agent text goes through [`markdown`].

use std::collections::BTreeMap;

use super::entries;
use crate::api::{CheckEntry, Count, Delta, FindingEntry, PauseEntry, Report};
use crate::model::{Amount, Calendar, Diagnosis, FindingState, Spend, Time, words};
use crate::text::markdown;

/// A longer list ends with a count of the rest.
const ITEMS_IN_A_LIST: usize = 40;
/// The headline names this many changes, and counts the rest.
const CHANGES_IN_THE_HEADLINE: usize = 3;

/// Returns the report as a page of Markdown.
pub fn daily(report: &Report) -> String {
    let mut page = format!("# {}\n\n", headline(report));

    if let Some(worst) = report.causes.first()
        && worst.cause.rank().is_fault()
    {
        page += &format!("**Needs attention:** {}\n\n", diagnosis_item(worst));
    }

    page += &period_line(report);
    page += &deltas_table(report);

    page += &list("Done", &count_items(&report.done));
    page += &list("Spent", &spend_items(report));
    page += &list("Failed", &count_items(&report.failed));
    page += &list("Needs attention", &attention_items(report));
    page += &list("Left waiting", &waiting_items(&report.waiting));
    page += &list("Reported", &reported_items(&report.reported));

    page
}

/// Names the first few changes, or says that there were none.
fn headline(report: &Report) -> String {
    let mut changes = Vec::new();
    for delta in &report.deltas {
        if delta.change != Amount::ZERO {
            let agent = markdown(&delta.agent);
            let metric = markdown(&delta.name);
            changes.push(format!("{agent} {metric} {}", words::signed(delta.change)));
        }
    }

    if changes.is_empty() {
        return no_change_headline(report);
    }

    if changes.len() <= CHANGES_IN_THE_HEADLINE {
        return changes.join(", ");
    }

    let (named, rest) = changes.split_at(CHANGES_IN_THE_HEADLINE);

    format!("{}, and {} more", named.join(", "), rest.len())
}

fn no_change_headline(report: &Report) -> String {
    if let Some(since) = report.flat_since {
        let flat_for = words::age(report.until - since);

        format!("No change: nothing has moved for {flat_for}")
    } else if report.deltas.is_empty() {
        "No change: no progress is measured".to_owned()
    } else {
        "No change".to_owned()
    }
}

fn period_line(report: &Report) -> String {
    let since = date_and_time(&report.calendar, report.since);
    let until = date_and_time(&report.calendar, report.until);

    format!("{since} to {until} ({})\n", report.calendar.zone)
}

/// Returns a time in full, since a report may be read on any later day.
fn date_and_time(calendar: &Calendar, at: Time) -> String {
    calendar.local(at).format("%a %Y-%m-%d %H:%M").to_string()
}

/// Returns a row for each delta, and a total for each metric name that several share.
fn deltas_table(report: &Report) -> String {
    if report.deltas.is_empty() {
        return String::new();
    }

    let mut table = String::from("\n## Deltas\n\n");
    table += "| Agent | Metric | Change | Total | Cost per outcome |\n";
    table += "| --- | --- | ---: | ---: | --- |\n";

    for delta in &report.deltas {
        table += &delta_row(delta, report);
    }

    for (name, change) in &report.total_change {
        let of_that_name = report.deltas.iter().filter(|delta| delta.name == *name);
        if of_that_name.count() > 1 {
            let change = words::signed(*change);
            table += &format!("| **all** | {} | {change} | | |\n", markdown(name));
        }
    }

    table
}

fn delta_row(delta: &Delta, report: &Report) -> String {
    let agent = markdown(&delta.agent);
    let metric = markdown(&delta.name);
    let change = words::signed(delta.change);
    let total = entries::value_over_goal(delta.value, delta.goal);

    let marks = report.spend_marks_of(&delta.agent);
    let cost = entries::cost_per_outcome(&delta.cost_per_outcome, marks);
    let cost = markdown(&cost.unwrap_or_default());

    format!("| {agent} | {metric} | {change} | {total} | {cost} |\n")
}

/// Returns a section that lists `items`, or nothing if there are none.
fn list(title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }

    let mut section = format!("\n## {title}\n\n");
    for item in items.iter().take(ITEMS_IN_A_LIST) {
        section += &format!("- {item}\n");
    }

    if items.len() > ITEMS_IN_A_LIST {
        section += &format!("- and {} more\n", items.len() - ITEMS_IN_A_LIST);
    }

    section
}

fn count_items(counts: &[Count]) -> Vec<String> {
    counts.iter().map(count_item).collect()
}

fn count_item(count: &Count) -> String {
    let agent = markdown(&count.agent);
    let action = markdown(&count.name);

    format!("{agent}: {action} × {}", count.amount)
}

/// Returns each agent's spend, and the total if several agents spent.
fn spend_items(report: &Report) -> Vec<String> {
    let mut by_agent = BTreeMap::<&str, Spend>::new();
    for agent in report.spend_marks.keys() {
        by_agent.insert(agent, Spend::new());
    }
    for spent in &report.spent {
        let spend = by_agent.entry(&spent.agent).or_default();
        spend.insert(spent.name.clone(), spent.amount);
    }

    let mut items = Vec::new();
    for (agent, spend) in &by_agent {
        let spend = markdown(&words::marked_spend(spend, report.spend_marks_of(agent)));
        items.push(format!("{}: {spend}", markdown(agent)));
    }

    if by_agent.len() > 1 {
        let marks = report.spend_marks.values().copied().sum();
        let total = markdown(&words::marked_spend(&report.total_spend, marks));
        items.push(format!("**all**: {total}"));
    }

    items
}

/// Returns the pauses, the causes and the failing checks.
fn attention_items(report: &Report) -> Vec<String> {
    let mut items = Vec::new();

    for pause in &report.pauses {
        items.push(pause_item(pause, &report.calendar));
    }

    for diagnosis in &report.causes {
        items.push(diagnosis_item(diagnosis));
    }

    // A check that belongs to an agent is among that agent's causes.
    for check in &report.checks {
        if check.ok == Some(false) && check.agent.is_none() {
            items.push(failing_check_item(check));
        }
    }

    items
}

fn pause_item(pause: &PauseEntry, calendar: &Calendar) -> String {
    let agent = markdown(&pause.agent);
    let id = markdown(&pause.id);
    let since = date_and_time(calendar, pause.opened_at);
    let asks = markdown(&entries::pause_headline(pause));

    format!("{agent}: pause {id}, since {since}: {asks}")
}

fn diagnosis_item(diagnosis: &Diagnosis) -> String {
    let subject = markdown(diagnosis.agent.as_deref().unwrap_or("dogwatch"));
    let sentence = markdown(&entries::cause_sentence(&diagnosis.cause));

    format!("{subject} (`{}`): {sentence}", diagnosis.cause.code)
}

fn failing_check_item(check: &CheckEntry) -> String {
    let name = markdown(&check.name);
    let detail = markdown(check.detail.as_deref().unwrap_or_default());

    format!("check {name} fails: {detail}")
}

/// What findings that wait for the same reason have in common. The fields are in the order of sorting.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Wait<'a> {
    state: FindingState,
    agent: &'a str,
    action: &'a str,
    why: Option<&'a str>,
}

/// Returns the findings that wait. Those that wait for the same reason share an item.
fn waiting_items(findings: &[FindingEntry]) -> Vec<String> {
    let mut groups = BTreeMap::<Wait, Vec<&FindingEntry>>::new();
    for finding in findings {
        let wait = Wait {
            state: finding.state,
            agent: &finding.agent,
            action: &finding.action,
            why: finding.why.as_deref(),
        };
        groups.entry(wait).or_default().push(finding);
    }

    groups
        .iter()
        .map(|(wait, group)| waiting_item(wait, group))
        .collect()
}

fn waiting_item(wait: &Wait, group: &[&FindingEntry]) -> String {
    if let [only] = group {
        return format!("{} ({})", finding_item(only), wait.state);
    }

    let agent = markdown(wait.agent);
    let action = markdown(wait.action);
    let why = after_colon(wait.why);

    format!("{agent}: {action} × {} ({}){why}", group.len(), wait.state)
}

fn reported_items(findings: &[FindingEntry]) -> Vec<String> {
    findings.iter().map(finding_item).collect()
}

fn finding_item(finding: &FindingEntry) -> String {
    let agent = markdown(&finding.agent);
    let id = markdown(&finding.id);
    let remark = after_colon(finding.why.as_deref().or(finding.title.as_deref()));

    format!("{agent}: {id}{remark}")
}

/// Returns a colon and the escaped text, or nothing if there is no text.
fn after_colon(text: Option<&str>) -> String {
    match text {
        Some(text) => format!(": {}", markdown(text)),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::samples::{self, at};

    fn report_of(deltas: Vec<Delta>) -> Report {
        Report {
            until: at("09:30:00"),
            deltas,
            ..Report::default()
        }
    }

    #[test]
    fn a_report_has_deltas_first_and_then_its_lists() {
        insta::assert_snapshot!(daily(&samples::report()));
    }

    #[test]
    fn the_headline_names_three_changes_and_counts_the_rest() {
        let deltas = ["a", "b", "c", "d", "e"].map(|agent| samples::delta(agent, 1.0));

        assert_eq!(
            headline(&report_of(deltas.to_vec())),
            "a reviewed +1, b reviewed +1, c reviewed +1, and 2 more"
        );
    }

    #[test]
    fn the_headline_tells_no_change_from_no_measure() {
        let unmeasured = report_of(Vec::new());
        let unchanged = report_of(vec![samples::delta("tutor", 0.0)]);
        let long_flat = Report {
            flat_since: Some(at("04:30:00")),
            ..unchanged.clone()
        };

        assert_eq!(headline(&unmeasured), "No change: no progress is measured");
        assert_eq!(headline(&unchanged), "No change");
        assert_eq!(headline(&long_flat), "No change: nothing has moved for 5h");
    }

    #[test]
    fn findings_that_wait_for_the_same_reason_share_an_item() {
        let findings = [
            samples::bare_finding(),
            samples::finding(),
            samples::finding(),
        ];

        assert_eq!(
            waiting_items(&findings),
            [
                "tutor: review × 2 (failed): exit 1",
                "tutor: lesson-2 (queued)"
            ]
        );
    }

    #[test]
    fn a_long_list_ends_with_a_count_of_the_rest() {
        let items = vec!["item".to_owned(); ITEMS_IN_A_LIST + 2];

        assert_eq!(list("Done", &items).lines().last(), Some("- and 2 more"));
    }
}
