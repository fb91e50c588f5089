//! The agent is busy, and nothing comes of it.

use super::case::Case;
use super::rule::Evidence;
use crate::config::{Kind, MetricSource};
use crate::engine::agent::{Probes, wrap_up_time};
use crate::model::{FindingRow, FindingState, MetricRow, Span, Time, Unmoved, words};

/// Rounds of nothing but reports, after which that is a habit.
const REPORT_ROUNDS: u32 = 3;

/// Successes in a row that must leave a metric where it was.
const UNMOVED_SUCCESSES: u32 = 2;

/// A metric that we poll may lag a watched agent's `done` by one reading.
const READING_LAG: Span = Span::seconds(90);

/// Stretches of work with no outcome, after which that is a habit.
const BARREN_STRETCHES: u32 = 2;

/// An agent that works in bursts, such as a nightly one, stays under suspicion between them.
const BETWEEN_STRETCHES: Span = Span::hours(48);

/// Evidence names no more metrics than this.
const METRICS_NAMED: usize = 3;

/// An action keeps succeeding, and the metric that it should move stays where it is.
pub fn progress_not_written(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for (metric, unmoved) in &case.history().unmoved {
        if !stays_unmoved(metric, unmoved, case) {
            continue;
        }

        let value = case.agent.metrics().get(metric).and_then(|row| row.value);
        let state = match value {
            Some(value) => format!("is still {}", words::compact(value)),
            None => "has never been read".to_owned(),
        };

        let Unmoved { action, count, .. } = unmoved;
        found.push(Evidence::new(
            format!("{action} succeeded {count} times in a row, but {metric} {state}"),
            format!("Have it write its result where {metric} is read from."),
        ));
    }

    found
}

fn stays_unmoved(metric: &str, unmoved: &Unmoved, case: &Case) -> bool {
    let row = case.agent.metrics().get(metric);
    if unmoved.count < UNMOVED_SUCCESSES || row.and_then(MetricRow::goal_met) == Some(true) {
        return false;
    }

    let spec = case.agent.spec();
    let declared = spec.metrics.get(metric);
    let is_polled = declared.is_some_and(|metric| metric.source != MetricSource::Events);
    let is_watched = !case.agent.is_run_by_us();
    let may_lag = is_polled && is_watched && unmoved.count == UNMOVED_SUCCESSES;

    !may_lag || case.has_lasted(unmoved.at, READING_LAG)
}

/// A finding failed long ago, and others have been taken before it since.
pub fn failure_not_retried(case: &Case) -> Vec<Evidence> {
    let findings = case.agent.findings();
    let neglected = findings.summary().neglected.as_ref();

    let Some(finding) = neglected.and_then(|id| findings.get(id)) else {
        return Vec::new();
    };
    let Some(failed_at) = finding.failed_at else {
        return Vec::new();
    };
    if !case.has_lasted(failed_at, case.spin_after()) || !was_passed_over(finding, case) {
        return Vec::new();
    }

    let id = &finding.id;
    let what = if finding.state == FindingState::Refused {
        "was refused"
    } else {
        "failed"
    };
    let text = format!(
        "{id} {what} {} ago and has not been tried since, while other findings were handled",
        case.age(failed_at),
    );

    let agent = case.agent.name();
    let remedy = if finding.is_ours() {
        format!("Raise its priority, or `dogwatch retry {agent} {id}`.")
    } else {
        "Have the agent keep failed work in its queue, and not file it as handled.".to_owned()
    };

    vec![Evidence::new(text, remedy)]
}

fn was_passed_over(finding: &FindingRow, case: &Case) -> bool {
    if !finding.is_ours() {
        return case.history().handled_at > finding.failed_at;
    }

    // In our own queue, a finding that is resting or waiting for budget has not been passed over.
    let ready_at = finding.not_before.max(finding.failed_at);
    let mut others = case.agent.findings().all();

    others.any(|other| other.is_actionable() && other.tried_at > ready_at)
}

/// Its findings are only ever reported, and nothing moves.
pub fn report_only(case: &Case) -> Vec<Evidence> {
    let summary = case.agent.findings().summary();
    let history = case.history();
    let rounds = history.report_rounds.max(history.report_ticks);

    let only_reports = rounds >= REPORT_ROUNDS && summary.reports > 0 && summary.actionable == 0;
    if !only_reports || !owes_outcomes(case) || case.has_moved_lately() {
        return Vec::new();
    }

    let text = format!(
        "It has {}, none with an action, and {rounds} rounds of reporting have moved nothing",
        words::count(summary.reports, "finding"),
    );
    let remedy = "Give findings an `action` that does the work, \
                  or set audit = true if reports are all it promises.";

    vec![Evidence::new(text, remedy)]
}

/// It reports a finding again within that finding's cooldown.
pub fn repeating_reports(case: &Case) -> Vec<Evidence> {
    let Some(repeat) = &case.history().repeated else {
        return Vec::new();
    };

    // It holds until the next repeat would be well overdue, so that it does not flap between them.
    let cooldown = case.agent.spec().settings.cooldown;
    let gap = repeat.at - repeat.before;
    let holds_for = (gap + gap).max(case.spin_after()).min(cooldown);
    if case.has_lasted(repeat.at, holds_for) {
        return Vec::new();
    }

    let text = format!(
        "{} was reported again after {}, within its cooldown of {} ({} so far)",
        repeat.finding,
        words::age(gap),
        words::age(cooldown),
        words::count(repeat.count, "repeat"),
    );
    let remedy = "Have the agent remember what it has reported, and act on it instead.";

    vec![Evidence::new(text, remedy)]
}

/// It has worked for longer than `spin_after`, and no metric has moved the right way.
pub fn no_progress(case: &Case) -> Vec<Evidence> {
    let metrics = case.agent.metrics();
    if !metrics.has_any_value() || !owes_outcomes(case) {
        return Vec::new();
    }

    let barren = barren_since(case);
    let short_of_goal = short_of_goal_since(case);
    let Some(since) = barren.or(short_of_goal) else {
        return Vec::new();
    };

    let first_reading = metrics.all().filter_map(|metric| metric.first_at).min();
    let last_moved = case.history().moved_at.or(first_reading);
    let flat_since = last_moved.map_or(since, |at| at.min(since));

    let text = format!(
        "No progress for {}{}: {}",
        case.age(flat_since),
        despite(case),
        describe_unmet_metrics(case),
    );
    let remedy = "Read its latest steps to see where the work goes. \
                  If outcomes take this long, raise spin_after.";

    vec![Evidence::new(text, remedy)]
}

/// With nothing to measure, we cannot tell whether it gets anywhere, and say so.
pub fn no_metric(case: &Case) -> Vec<Evidence> {
    if case.agent.metrics().has_any_value() || !owes_outcomes(case) {
        return Vec::new();
    }
    let Some(since) = barren_since(case) else {
        return Vec::new();
    };

    let age = case.age(since);
    let text = format!("It has been busy for {age}, and dogwatch cannot measure its progress");
    let remedy = "Declare a metric, have it send `metric` events, or run it in a git folder.";

    vec![Evidence::new(text, remedy).into_warning()]
}

fn owes_outcomes(case: &Case) -> bool {
    let agent = case.agent;
    let has_met_goal = agent.goal().is_met() || agent.metrics().goals_met() == Some(true);

    !agent.spec().settings.audit && !has_met_goal
}

/// Since when it has kept at work with no outcome, once that is longer than `spin_after`.
fn barren_since(case: &Case) -> Option<Time> {
    let effort = &case.history().effort;
    let since = effort.since?;
    let last = effort.last?;
    if case.is_excused() {
        return None;
    }

    if is_barren_by_habit(since, case) && !case.has_lasted(last, BETWEEN_STRETCHES) {
        return Some(since);
    }

    let spin_after = case.spin_after();
    let has_kept_at_it = last > since + wrap_up_time(spin_after);
    let is_barren =
        has_kept_at_it && case.has_lasted(since, spin_after) && !case.has_lasted(last, spin_after);

    if is_barren { Some(since) } else { None }
}

/// Whether stretch after stretch has made nothing. The present one, begun at `since`, gets its time.
fn is_barren_by_habit(since: Time, case: &Case) -> bool {
    // `stretches` leaves out the first, which was barren too unless it made the last outcome.
    let mut barren = case.history().effort.stretches;
    if case.history().moved_at.is_none() {
        barren += 1;
    }

    barren > BARREN_STRETCHES
        || (barren == BARREN_STRETCHES && case.has_lasted(since, case.spin_after()))
}

/// Since when an agent that we know only by its metrics has stood short of its goals, once that is
/// longer than `spin_after`.
fn short_of_goal_since(case: &Case) -> Option<Time> {
    let spec = case.agent.spec();
    let since = case.history().effort.since?;

    let is_known_by_metrics = spec.kind == Kind::Observed && Probes::has_polled_metrics(spec);
    let is_short = is_known_by_metrics
        && case.is_supervised()
        && case.agent.metrics().goals_met() == Some(false)
        && !case.is_excused()
        && case.has_lasted(since, case.spin_after());

    if is_short { Some(since) } else { None }
}

/// A clause on what has gone in, or nothing if that is not known.
fn despite(case: &Case) -> String {
    let effort = &case.history().effort;
    let mut parts = Vec::new();

    if effort.runs > 0 {
        parts.push(words::count(effort.runs, "run"));
    }
    if effort.steps > 0 {
        parts.push(words::count(effort.steps, "step"));
    }

    let marks = case.agent.effort_marks(case.calendar);
    let spend = words::marked_spend(&effort.spend, marks);
    if !spend.is_empty() {
        parts.push(spend);
    }

    if parts.is_empty() {
        return String::new();
    }

    format!(", despite {}", parts.join(", "))
}

fn describe_unmet_metrics(case: &Case) -> String {
    let metrics = case.agent.metrics().all();
    let unmet = metrics.filter(|metric| metric.goal_met() != Some(true));
    let described: Vec<String> = unmet.filter_map(describe).take(METRICS_NAMED).collect();

    described.join(", ")
}

fn describe(metric: &MetricRow) -> Option<String> {
    let value = format!("{} is at {}", metric.name, words::compact(metric.value?));

    match metric.goal {
        Some(goal) => Some(format!("{value} of {}", words::compact(goal))),
        None => Some(value),
    }
}
