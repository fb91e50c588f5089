//! The agent has been at work for too long with no outcome.

use super::case::Case;
use super::rule::Evidence;
use crate::config::Kind;
use crate::engine::agent::{Probes, wrap_up_time};
use crate::model::{MetricRow, Span, Time, words};

/// Stretches of work with no outcome, after which that is a habit.
const BARREN_STRETCHES: u32 = 2;

/// An agent that works in bursts, such as a nightly one, stays under suspicion between them.
const BETWEEN_STRETCHES: Span = Span::hours(48);

/// Evidence names no more metrics than this.
const METRICS_NAMED: usize = 3;

/// It has worked for longer than `spin_after`, and no metric has moved the right way.
pub fn no_progress(case: &Case) -> Vec<Evidence> {
    let metrics = case.agent.metrics();
    if !metrics.has_any_value() || !case.owes_outcomes() {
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
    if case.agent.metrics().has_any_value() || !case.owes_outcomes() {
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
