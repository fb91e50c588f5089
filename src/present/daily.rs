//! The report: deltas first, then what was done, spent, failed and left waiting.

use std::collections::BTreeMap;

use crate::api::*;
use crate::model::*;
use crate::text::markdown as text;

/// A longer list ends with a count of the rest.
const LISTED: usize = 40;

pub fn daily(report: &Report) -> String {
    let clock = |at: Time| {
        report
            .calendar
            .local(at)
            .format("%a %Y-%m-%d %H:%M")
            .to_string()
    };
    let mut page = format!("# {}\n\n", headline(report));
    if let Some(worst) = report
        .causes
        .first()
        .filter(|it| it.cause.rank().is_fault())
    {
        page += &format!("**Needs attention:** {}\n\n", diagnosis(worst));
    }
    page += &format!(
        "{} to {} ({})\n",
        clock(report.since),
        clock(report.until),
        report.calendar.zone
    );
    if !report.deltas.is_empty() {
        page += "\n## Deltas\n\n| Agent | Metric | Change | Total | Cost per outcome |\n| --- | --- | ---: | ---: | --- |\n";
        page.extend(report.deltas.iter().map(delta_row));
        let is_shared = |name: &String| {
            report
                .deltas
                .iter()
                .filter(|delta| delta.name == *name)
                .count()
                > 1
        };
        let shared = report
            .total_change
            .iter()
            .filter(|(name, _)| is_shared(name));
        page.extend(shared.map(|(name, change)| {
            format!(
                "| **all** | {} | {} | | |\n",
                text(name),
                words::signed(*change)
            )
        }));
    }
    let counted = |it: &Count| format!("{}: {} × {}", text(&it.agent), text(&it.name), it.amount);
    let mut spent = BTreeMap::<&str, Spend>::new();
    for it in &report.spent {
        spent
            .entry(&it.agent)
            .or_default()
            .insert(it.name.clone(), it.amount);
    }
    let pause = |it: &PauseEntry| {
        format!(
            "{}: pause {}, since {}: {}",
            text(&it.agent),
            text(&it.id),
            clock(it.opened_at),
            text(&it.headline())
        )
    };
    let failing = report
        .checks
        .iter()
        .filter(|check| check.ok == Some(false) && check.agent.is_none());
    let checks = failing.map(|check| {
        format!(
            "check {} fails: {}",
            text(&check.name),
            text(check.detail.as_deref().unwrap_or_default())
        )
    });
    let total =
        (spent.len() > 1).then(|| format!("**all**: {}", text(&words::spend(&report.total_spend))));
    let sections: [(&str, Vec<String>); 6] = [
        ("Done", report.done.iter().map(counted).collect()),
        (
            "Spent",
            spent
                .iter()
                .map(|(agent, spend)| format!("{}: {}", text(agent), text(&words::spend(spend))))
                .chain(total)
                .collect(),
        ),
        ("Failed", report.failed.iter().map(counted).collect()),
        (
            "Needs attention",
            report
                .pauses
                .iter()
                .map(pause)
                .chain(report.causes.iter().map(diagnosis))
                .chain(checks)
                .collect(),
        ),
        ("Left waiting", waiting(&report.waiting)),
        ("Reported", report.reported.iter().map(finding).collect()),
    ];
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        page += &format!("\n## {title}\n\n");
        page.extend(items.iter().take(LISTED).map(|item| format!("- {item}\n")));
        if items.len() > LISTED {
            page += &format!("- and {} more\n", items.len() - LISTED);
        }
    }
    page
}

fn headline(report: &Report) -> String {
    let changed = report
        .deltas
        .iter()
        .filter(|delta| delta.change != Amount::ZERO);
    let changes: Vec<String> = changed
        .map(|it| {
            format!(
                "{} {} {}",
                text(&it.agent),
                text(&it.name),
                words::signed(it.change)
            )
        })
        .collect();
    match (changes.len(), report.flat_since) {
        (0, Some(since)) => format!(
            "No change: nothing has moved for {}",
            words::age(report.until - since)
        ),
        (0, None) if report.deltas.is_empty() => "No change: no progress is measured".into(),
        (0, None) => "No change".into(),
        (..=3, _) => changes.join(", "),
        (count, _) => format!("{}, and {} more", changes[..3].join(", "), count - 3),
    }
}

fn delta_row(delta: &Delta) -> String {
    let total = MetricEntry {
        value: delta.value,
        goal: delta.goal,
        ..MetricEntry::default()
    }
    .total();
    let (agent, name, cost) = (
        text(&delta.agent),
        text(&delta.name),
        text(&words::spend(&delta.cost_per_outcome)),
    );
    format!(
        "| {agent} | {name} | {} | {total} | {cost} |\n",
        words::signed(delta.change)
    )
}

fn diagnosis(Diagnosis { agent, cause }: &Diagnosis) -> String {
    format!(
        "{} (`{}`): {}",
        text(agent.as_deref().unwrap_or("dogwatch")),
        cause.code,
        text(&cause.sentence())
    )
}

fn finding(finding: &FindingEntry) -> String {
    let said = finding
        .why
        .as_ref()
        .or(finding.title.as_ref())
        .map_or(String::new(), |said| format!(": {}", text(said)));
    format!("{}: {}{said}", text(&finding.agent), text(&finding.id))
}

/// Findings that wait for the same reason share a line.
fn waiting(findings: &[FindingEntry]) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<&FindingEntry>>::new();
    for it in findings.iter() {
        groups
            .entry((it.state, &it.agent, &it.action, &it.why))
            .or_default()
            .push(it);
    }
    let line = |((state, agent, action, why), group): (
        (FindingState, &AgentName, &String, &Option<String>),
        Vec<&FindingEntry>,
    )| match group[..] {
        [only] => format!("{} ({state})", finding(only)),
        _ => format!(
            "{}: {} × {} ({state}){}",
            text(agent),
            text(action),
            group.len(),
            why.as_ref()
                .map_or(String::new(), |why| format!(": {}", text(why)))
        ),
    };
    groups.into_iter().map(line).collect()
}
