//! The figures of a period: what changed, and what was done, spent and left waiting.

use std::collections::BTreeMap;

use chrono::Days;

use super::downtime;
use crate::api::{Count, Delta, MetricEntry, PauseEntry, Report};
use crate::engine::Engine;
use crate::model::{AgentName, Amount, Period, REPORT, Spend, SpendMarks, Tally, TallyKind, Time};
use crate::present::days::today;
use crate::present::findings;
use crate::present::metrics::cost_per_outcome;
use crate::present::snapshot::{own_troubles, summary};

/// A period's totals of one kind: by agent, and then by metric, unit or action.
type Totals = BTreeMap<AgentName, BTreeMap<String, Amount>>;

/// The figures of a period, given the store's `tallies` for it.
///
/// It has no agents or causes yet. Findings that wait, and checks, are as they stand now.
pub fn of_period(engine: &Engine, period: Period, tallies: &[Tally]) -> Report {
    let snapshot = summary(engine, None);
    let changes = totals(TallyKind::Metric, tallies);
    let history = totals(TallyKind::Past, tallies);
    let spend = totals(TallyKind::Spend, tallies);

    let mut report = Report {
        since: start_of(period, engine),
        until: end_of(period, engine),
        calendar: snapshot.calendar,
        done: counts(&totals(TallyKind::Done, tallies)),
        failed: counts(&totals(TallyKind::Failed, tallies)),
        spent: counts(&spend),
        resumed_by_rules: counts(&totals(TallyKind::RuleResumed, tallies)),
        cancelled_by_rules: counts(&totals(TallyKind::RuleCancelled, tallies)),
        spend_marks: spend_marks(tallies),
        pauses: snapshot.pauses,
        past: is_over(period, engine),
        checks: snapshot.checks,
        ..Report::default()
    };
    report.kept_since = kept_since(report.since, engine);
    report.away = downtime::between(report.since, report.until, engine);

    if report.past {
        let until = report.until;
        report.pauses.retain(|pause| was_open_at(pause, until));
    } else {
        report.pauses.retain(PauseEntry::is_open);
        report.warnings = own_troubles(engine);
        report.warnings.extend(downtime::crash_warning(engine));
    }

    for metric in &snapshot.metrics {
        let delta = delta(metric, &changes, &spend, report.until);
        let was_read = metric.first_at.is_some_and(|at| at <= report.until);

        // An agent that was forgotten and came back has changes from before its first reading.
        if was_read || delta.change != Amount::ZERO {
            report.deltas.push(delta);
        } else if report.past {
            report.deltas.extend(delta_from_history(metric, &history));
        }
    }

    if report.deltas.iter().all(|it| it.change == Amount::ZERO) {
        report.flat_since = last_change(&snapshot.metrics).filter(|at| *at <= report.until);
    }

    // The steps of an agent's own plan are only its word, and are left out.
    for finding in engine.roster().listed().flat_map(findings::entries) {
        let period = report.since..=report.until;
        let was_handled = finding.handled_at.is_some_and(|at| period.contains(&at));

        if finding.state.is_pending() && (!report.past || finding.queued_at < report.until) {
            report.waiting.push(finding);
        } else if finding.action == REPORT && was_handled {
            report.reported.push(finding);
        }
    }

    report.with_totals()
}

fn is_over(period: Period, engine: &Engine) -> bool {
    match period {
        Period::Day(day) => day < today(engine),
        Period::Today | Period::Between(..) => false,
    }
}

/// The time before which records are pruned, if some from after `since` can have been.
fn kept_since(since: Time, engine: &Engine) -> Option<Time> {
    let cutoff = engine.now().checked_sub_signed(engine.config().retention)?;

    let mut agents = engine.roster().all();
    let has_older_agent = agents.any(|agent| agent.lifecycle().first_seen() < cutoff);

    (since < cutoff && has_older_agent).then_some(cutoff)
}

fn was_open_at(pause: &PauseEntry, at: Time) -> bool {
    pause.opened_at < at && pause.closed_at.is_none_or(|closed_at| closed_at >= at)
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
    let change = change_in(metric, changes).unwrap_or_default();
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
        from_history: false,
    }
}

/// Returns what its repository's history gave a metric for a day before its first reading.
fn delta_from_history(metric: &MetricEntry, history: &Totals) -> Option<Delta> {
    Some(Delta {
        agent: metric.agent.clone(),
        name: metric.name.clone(),
        change: change_in(metric, history)?,
        value: None,
        goal: None,
        cost_per_outcome: Spend::new(),
        from_history: true,
    })
}

fn change_in(metric: &MetricEntry, changes: &Totals) -> Option<Amount> {
    changes.get(&metric.agent)?.get(&metric.name).copied()
}

/// When any metric last changed, or else was first read.
fn last_change(metrics: &[MetricEntry]) -> Option<Time> {
    let each = metrics
        .iter()
        .filter_map(|it| it.changed_at.or(it.first_at));

    each.max()
}
