//! The whole fleet as one report.

use std::collections::BTreeMap;

use super::hosts::Hosts;
use super::known_host::KnownHost;
use super::rename;
use crate::api::Report;
use crate::model::{Amount, Diagnosis, Time};

/// Adds up the hosts' reports, which are given by host. A host that gave none becomes a cause.
pub fn report(hosts: &Hosts, mut reports: BTreeMap<String, Report>, now: Time) -> Report {
    for host in hosts.iter() {
        if let Some(report) = reports.get_mut(host.name()) {
            host.to_our_clock(report);
        }
    }

    // Hosts in different zones start the same day at different times.
    let since = reports.values().map(|report| report.since).min();
    let until = reports.values().map(|report| report.until).max();
    let flat_since = reports
        .values()
        .filter_map(|report| report.flat_since)
        .max();

    let mut merged = Report {
        since: since.unwrap_or(now),
        until: until.unwrap_or(now),
        calendar: hosts.calendar(),
        // A host of the first release tells of now, whatever the day.
        past: !reports.is_empty() && reports.values().all(|report| report.past),
        ..Report::default()
    };

    for host in hosts.iter() {
        match reports.remove(host.name()) {
            Some(report) => append(&mut merged, host.name(), report),
            None => merged.causes.push(missing_figures(host, now)),
        }

        merged.warnings.extend(host.clock_warning());
    }

    merged
        .causes
        .sort_by_key(|diagnosis| diagnosis.cause.rank());

    let is_flat = merged
        .deltas
        .iter()
        .all(|delta| delta.change == Amount::ZERO);
    if is_flat {
        merged.flat_since = flat_since;
    }

    merged.with_totals()
}

fn append(merged: &mut Report, host: &str, mut report: Report) {
    rename::report(host, &mut report);

    merged.deltas.extend(report.deltas);
    merged.done.extend(report.done);
    merged.failed.extend(report.failed);
    merged.resumed_by_rules.extend(report.resumed_by_rules);
    merged.cancelled_by_rules.extend(report.cancelled_by_rules);
    merged.spent.extend(report.spent);
    merged.spend_marks.extend(report.spend_marks);

    merged.reported.extend(report.reported);
    merged.waiting.extend(report.waiting);
    merged.pauses.extend(report.pauses);
    merged.causes.extend(report.causes);
    merged.checks.extend(report.checks);

    merged.agents.extend(report.agents);
    merged.warnings.extend(report.warnings);
    merged.away.extend(report.away);
    merged.kept_since = merged.kept_since.max(report.kept_since);
    merged.unread += report.unread;
}

fn missing_figures(host: &KnownHost, now: Time) -> Diagnosis {
    Diagnosis {
        agent: Some(host.name().into()),
        cause: host.absence_cause(", so its figures are not in this report", now),
    }
}
