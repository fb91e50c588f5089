//! Gives a host's names their place in the fleet: `host/agent`, `host/7`.

use crate::api::*;
use crate::model::*;

fn prefix<'a, T: std::fmt::Display + From<String> + 'a>(
    host: &str,
    names: impl IntoIterator<Item = &'a mut T>,
) {
    for name in names {
        *name = format!("{host}/{name}").into();
    }
}

pub fn split(name: &str) -> Result<(&str, &str), String> {
    name.split_once('/').ok_or(format!(
        "`{name}` names no host\nhelp: in a fleet, write it like HOST/{name}"
    ))
}

pub fn pause(host: &str, pause: &mut PauseEntry) {
    prefix(host, [&mut pause.id]);
    prefix(host, [&mut pause.agent]);
}

pub fn snapshot(host: &str, it: &mut Snapshot) {
    for agent in &mut it.agents {
        for cause in &mut agent.causes {
            cause.remedy = cause
                .remedy
                .to_string()
                .replace(
                    &format!(" {}`", agent.name),
                    &format!(" {host}/{}`", agent.name),
                )
                .into();
        }
        prefix(host, [&mut agent.name]);
    }
    for each in &mut it.pauses {
        pause(host, each);
    }
    prefix(
        host,
        it.findings.iter_mut().map(|finding| &mut finding.agent),
    );
    for budget in &mut it.budgets {
        prefix(host, &mut budget.agent);
        prefix(host, [&mut budget.name]);
    }
    prefix(host, it.metrics.iter_mut().map(|metric| &mut metric.agent));
    prefix(host, it.runs.iter_mut().map(|run| &mut run.agent));
    for check in &mut it.checks {
        prefix(host, &mut check.agent);
        prefix(host, [&mut check.name]);
    }
    for warning in &mut it.warnings {
        *warning = format!("{host}: {warning}");
    }
}

pub fn detail(host: &str, it: &mut Detail) {
    prefix(
        host,
        it.findings
            .rows
            .iter_mut()
            .map(|finding| &mut finding.agent)
            .chain([&mut it.agent.name]),
    );
}

pub fn report(host: &str, it: &mut Report) {
    prefix(host, it.deltas.iter_mut().map(|delta| &mut delta.agent));
    prefix(
        host,
        it.done
            .iter_mut()
            .chain(&mut it.failed)
            .chain(&mut it.spent)
            .map(|count| &mut count.agent),
    );
    prefix(
        host,
        it.reported
            .iter_mut()
            .chain(&mut it.waiting)
            .map(|finding| &mut finding.agent),
    );
    for each in &mut it.pauses {
        pause(host, each);
    }
    prefix(
        host,
        it.causes
            .iter_mut()
            .flat_map(|diagnosis| &mut diagnosis.agent),
    );
    for check in &mut it.checks {
        prefix(host, &mut check.agent);
        prefix(host, [&mut check.name]);
    }
}
