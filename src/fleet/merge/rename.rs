//! Gives the names in what a host has sent their place in the fleet: `host/agent`, `host/7`.
//!
//! A remedy's command is not among them. The host writes that, since only it has the parts.

use std::fmt::Display;
use std::mem;

use crate::api::{CheckEntry, Detail, PauseEntry, Report, Snapshot};
use crate::fleet::names::qualified;
use crate::fleet::wire::message::HostSummary;

pub fn summary(host: &str, summary: &mut HostSummary) {
    snapshot(host, &mut summary.snapshot);

    for id in &mut summary.clipped {
        qualify(host, id);
    }
}

fn snapshot(host: &str, snapshot: &mut Snapshot) {
    for agent in &mut snapshot.agents {
        qualify(host, &mut agent.name);
    }

    for (mut agent, day) in mem::take(&mut snapshot.days) {
        qualify(host, &mut agent);
        snapshot.days.insert(agent, day);
    }

    for entry in &mut snapshot.pauses {
        pause(host, entry);
    }

    for finding in &mut snapshot.findings {
        qualify(host, &mut finding.agent);
    }

    for budget in &mut snapshot.budgets {
        qualify(host, &mut budget.name);
        qualify_if_any(host, &mut budget.agent);
    }

    for metric in &mut snapshot.metrics {
        qualify(host, &mut metric.agent);
    }

    for run in &mut snapshot.runs {
        qualify(host, &mut run.agent);
    }

    for entry in &mut snapshot.checks {
        check(host, entry);
    }

    for warning in &mut snapshot.warnings {
        *warning = format!("{host}: {warning}");
    }
}

pub fn report(host: &str, report: &mut Report) {
    for agent in &mut report.agents {
        qualify(host, &mut agent.name);
        agent.host = Some(host.to_owned());
    }

    for warning in &mut report.warnings {
        *warning = format!("{host}: {warning}");
    }

    for downtime in &mut report.away {
        downtime.host = Some(host.to_owned());
    }

    for delta in &mut report.deltas {
        qualify(host, &mut delta.agent);
    }

    let counts = [
        &mut report.done,
        &mut report.failed,
        &mut report.spent,
        &mut report.resumed_by_rules,
        &mut report.cancelled_by_rules,
    ];
    for count in counts.into_iter().flatten() {
        qualify(host, &mut count.agent);
    }

    for (mut agent, marks) in mem::take(&mut report.spend_marks) {
        qualify(host, &mut agent);
        report.spend_marks.insert(agent, marks);
    }

    for finding in report.reported.iter_mut().chain(&mut report.waiting) {
        qualify(host, &mut finding.agent);
    }

    for entry in &mut report.pauses {
        pause(host, entry);
    }

    for diagnosis in &mut report.causes {
        qualify_if_any(host, &mut diagnosis.agent);
    }

    for entry in &mut report.checks {
        check(host, entry);
    }
}

pub fn detail(host: &str, detail: &mut Detail) {
    qualify(host, &mut detail.agent.name);

    for finding in &mut detail.findings.rows {
        qualify(host, &mut finding.agent);
    }
}

pub fn pause(host: &str, pause: &mut PauseEntry) {
    qualify(host, &mut pause.id);
    qualify(host, &mut pause.agent);
}

fn check(host: &str, check: &mut CheckEntry) {
    qualify(host, &mut check.name);
    qualify_if_any(host, &mut check.agent);
}

fn qualify<N: Display + From<String>>(host: &str, name: &mut N) {
    *name = qualified(host, &name).into();
}

fn qualify_if_any<N: Display + From<String>>(host: &str, name: &mut Option<N>) {
    if let Some(name) = name {
        qualify(host, name);
    }
}
