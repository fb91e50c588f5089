//! The whole fleet as one snapshot.

use super::hosts::Hosts;
use super::known_host::KnownHost;
use crate::api::{FleetEntry, Snapshot};
use crate::model::Time;

/// Returns every host's rows, one host after another, but for the pauses, which are oldest first.
pub fn snapshot(hosts: &Hosts, now: Time) -> Snapshot {
    let fleet = FleetEntry {
        hosts: hosts.iter().map(KnownHost::entry).collect(),
        spend_today: hosts.spend_today(now),
        spend_marks: hosts.spend_marks_today(now),
        change_today: hosts.change_today(now),
    };
    let mut merged = Snapshot {
        now,
        calendar: hosts.calendar(),
        fleet: Some(fleet),
        ..Snapshot::default()
    };

    for host in hosts.iter() {
        add_host(&mut merged, host, now);
    }

    merged.warnings.extend(hosts.warnings(now));
    merged.pauses.sort_by_key(|pause| pause.opened_at);

    merged
}

fn add_host(merged: &mut Snapshot, host: &KnownHost, now: Time) {
    let Some(own) = host.snapshot() else {
        return;
    };

    for agent in &own.agents {
        merged.agents.push(host.agent_as_shown(agent, now));
    }

    for pause in &own.pauses {
        merged.pauses.push(host.pause_as_shown(pause));
    }

    merged.findings.extend_from_slice(&own.findings);
    merged.budgets.extend_from_slice(&own.budgets);
    merged.metrics.extend_from_slice(&own.metrics);
    merged.runs.extend_from_slice(&own.runs);
    merged.checks.extend_from_slice(&own.checks);
    merged.warnings.extend_from_slice(&own.warnings);
}
