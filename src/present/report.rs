//! The figures of a period: what changed, and what was done, spent and left waiting.

use std::collections::BTreeMap;

use chrono::Days;

use super::days::today;
use super::metrics::cost_per_outcome;
use super::snapshot::snapshot;
use crate::api::{AgentEntry, Count, Delta, MetricEntry, Report};
use crate::engine::Engine;
use crate::model::{
    AgentName, Amount, Diagnosis, Period, REPORT, SpendMarks, Tally, TallyKind, Time,
};

/// A period's totals of one kind: by agent, and then by metric, unit or action.
type Totals = BTreeMap<AgentName, BTreeMap<String, Amount>>;

/// The figures of a period, given the store's `tallies` for it.
///
/// What is waiting, and the causes, are as they stand now.
pub fn report(engine: &Engine, period: Period, tallies: &[Tally]) -> Report {
    let snapshot = snapshot(engine, None);
    let changes = totals(TallyKind::Metric, tallies);
    let spend = totals(TallyKind::Spend, tallies);

    let mut report = Report {
        since: start_of(period, engine),
        until: end_of(period, engine),
        calendar: snapshot.calendar,
        done: counts(&totals(TallyKind::Done, tallies)),
        failed: counts(&totals(TallyKind::Failed, tallies)),
        spent: counts(&spend),
        spend_marks: spend_marks(tallies),
        pauses: snapshot.pauses,
        causes: diagnoses(&snapshot.agents),
        checks: snapshot.checks,
        ..Report::default()
    };
    report.pauses.retain(|pause| pause.is_open());

    for metric in &snapshot.metrics {
        if metric.first_at.is_some_and(|at| at <= report.until) {
            let delta = delta(metric, &changes, &spend, report.until);
            report.deltas.push(delta);
        }
    }

    if report.deltas.iter().all(|it| it.change == Amount::ZERO) {
        report.flat_since = last_change(&snapshot.metrics).filter(|at| *at <= report.until);
    }

    for finding in snapshot.findings {
        let period = report.since..=report.until;
        let was_handled = finding.handled_at.is_some_and(|at| period.contains(&at));

        if finding.state.is_pending() {
            report.waiting.push(finding);
        } else if finding.action == REPORT && was_handled {
            report.reported.push(finding);
        }
    }

    report.with_totals()
}

fn start_of(period: Period, engine: &Engine) -> Time {
    let calendar = &engine.config().calendar;

    match period {
        Period::Today => calendar.start_of(today(engine)),
        Period::Day(day) => calendar.start_of(day),
        Period::Between(since, _) => since,
    }
}

fn end_of(period: Period, engine: &Engine) -> Time {
    let calendar = &engine.config().calendar;

    match period {
        Period::Today => engine.now(),
        Period::Day(day) => calendar.start_of(day + Days::new(1)).min(engine.now()),
        Period::Between(_, until) => until,
    }
}

fn totals(kind: TallyKind, tallies: &[Tally]) -> Totals {
    let mut totals = Totals::new();

    for tally in tallies.iter().filter(|tally| tally.kind == kind) {
        let of_agent = totals.entry(tally.agent.clone()).or_default();
        *of_agent.entry(tally.name.clone()).or_default() += tally.amount;
    }

    totals
}

fn spend_marks(tallies: &[Tally]) -> BTreeMap<AgentName, SpendMarks> {
    let agents_with = |kind| {
        let mut totals = totals(kind, tallies);
        totals.retain(|_, by_unit| by_unit.values().any(|total| total.is_positive()));

        totals.into_keys()
    };

    let mut marks = BTreeMap::<AgentName, SpendMarks>::new();
    for agent in agents_with(TallyKind::Estimated) {
        marks.entry(agent).or_default().is_estimated = true;
    }
    for agent in agents_with(TallyKind::Unknown) {
        marks.entry(agent).or_default().is_unknown = true;
    }

    marks
}

fn counts(totals: &Totals) -> Vec<Count> {
    let mut counts = Vec::new();

    for (agent, of_agent) in totals {
        for (name, amount) in of_agent {
            counts.push(Count {
                agent: agent.clone(),
                name: name.clone(),
                amount: *amount,
            });
        }
    }

    counts
}

fn delta(metric: &MetricEntry, changes: &Totals, spend: &Totals, until: Time) -> Delta {
    let changes = changes.get(&metric.agent);
    let change = changes.and_then(|changes| changes.get(&metric.name));
    let change = change.copied().unwrap_or_default();

    let spend = spend.get(&metric.agent).cloned().unwrap_or_default();

    // Only the present total is kept, so a period's is known only if nothing has changed since.
    let has_changed_since = metric.changed_at > Some(until);

    Delta {
        agent: metric.agent.clone(),
        name: metric.name.clone(),
        change,
        value: if has_changed_since {
            None
        } else {
            metric.value
        },
        goal: metric.goal,
        cost_per_outcome: cost_per_outcome(&spend, change, metric.better),
    }
}

/// When any metric last changed, or else was first read.
fn last_change(metrics: &[MetricEntry]) -> Option<Time> {
    let each = metrics
        .iter()
        .filter_map(|it| it.changed_at.or(it.first_at));

    each.max()
}

/// Every agent's causes, the worst first.
fn diagnoses(agents: &[AgentEntry]) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();

    for agent in agents {
        for cause in &agent.causes {
            diagnoses.push(Diagnosis {
                agent: Some(agent.name.clone()),
                cause: cause.clone(),
            });
        }
    }

    diagnoses.sort_by_key(|diagnosis| diagnosis.cause.rank());
    diagnoses
}
