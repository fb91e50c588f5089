//! The agent has been at work for too long with no progress.

use super::case::Case;
use super::rule::Evidence;
use crate::config::Kind;
use crate::engine::agent::{Patience, Probes};
use crate::model::{Amount, MetricRow, Problem, Remedy, Span, words};

/// The warning that an agent cannot be measured lasts this long into a rest.
const WARNS_FOR: Span = Span::hours(48);

/// Evidence names no more metrics than this.
const METRICS_NAMED: usize = 3;

/// It has worked for longer than `spin_after`, and no metric has made progress.
pub fn no_progress(case: &Case) -> Vec<Evidence> {
    let metrics = case.agent.metrics();
    if !metrics.has_any_value() || !case.owes_outcomes() || case.is_excused() {
        return Vec::new();
    }
    if git_fault(case).is_some() && !case.agent.is_watched_by_tasks() {
        return Vec::new();
    }
    if !is_barren(case) && !stays_short_of_goal(case) && !stays_stale(case) {
        return Vec::new();
    }

    let history = case.history();
    let last_read_at = || metrics.all().filter_map(|metric| metric.first_at).max();
    let all_read_at = metrics.all_known_since().or_else(last_read_at);
    let last_moved = history.moved_at.or(all_read_at);
    let flat_since = last_moved.into_iter().chain(history.effort.since).min();

    let age = case.age(flat_since.unwrap_or(case.now()));
    let despite = despite(case);

    // The counts from git say nothing of what the changes were worth.
    let unmet = describe_unmet_metrics(case);
    let has_seen_work = history.effort.last.is_some() || metrics.tasks_done().is_none();

    let text = if metrics.are_all_inferred() && metrics.has_git_counts() && has_seen_work {
        format!("No new work in its repository for {age}{despite}")
    } else if unmet.is_empty() && metrics.tasks_done().is_some() {
        format!("No progress for {age}{despite}: it has no open task")
    } else {
        format!("No progress for {age}{despite}: {unmet}")
    };

    vec![Evidence::new(text, remedy(case))]
}

/// The alarm outlasts a rest, so the remedy for an agent that rests says how to end it.
fn remedy(case: &Case) -> Remedy {
    let first_step = if case.history().effort.steps > 0 {
        "Read its latest steps to see where the work goes."
    } else {
        "Read its output or its log to see what holds it up."
    };
    let advice = format!("{first_step} If progress takes this long, raise spin_after.");

    let last_worked = case.history().effort.last;
    if !last_worked.is_some_and(|at| case.has_lasted(at, case.spin_after())) {
        return advice.into();
    }

    let spec = case.agent.spec();
    let can_be_started = spec.kind != Kind::Observed || spec.has_anything_to_read();
    let verb = if can_be_started { "start" } else { "forget" };

    let lead = format!("{advice} It is resting now, and progress or ");
    Remedy::with_command(lead, verb, case.agent.name(), " clears this.")
}

/// With nothing to measure, we cannot tell whether it gets anywhere, and say so.
pub fn no_metric(case: &Case) -> Vec<Evidence> {
    if let Some(why) = git_fault(case) {
        let text = format!("dogwatch cannot measure its progress: {}", why.what);
        let usual_remedy = "See that `git status` works in its folder, or declare a metric.";
        let remedy = why.help.as_deref().unwrap_or(usual_remedy);

        return vec![Evidence::new(text, remedy).into_warning()];
    }

    if case.agent.metrics().has_any_value() || !case.owes_outcomes() || case.is_excused() {
        return Vec::new();
    }

    let effort = &case.history().effort;
    let (Some(since), Some(last)) = (effort.flat_since.or(effort.since), effort.last) else {
        return Vec::new();
    };
    if !is_barren(case) || case.has_lasted(last, WARNS_FOR) {
        return Vec::new();
    }

    let age = case.age(since);
    let text = format!("It has been busy for {age}, and dogwatch cannot measure its progress");
    let remedy = "Declare a metric, have it send `metric` events, or run it in a git folder.";

    vec![Evidence::new(text, remedy).into_warning()]
}

/// Why its repository cannot be read, if its progress is judged by that.
fn git_fault<'a>(case: &'a Case) -> Option<&'a Problem> {
    if !case.agent.metrics().are_all_inferred() {
        return None;
    }

    case.agent.probes().git_fault()
}

fn is_barren(case: &Case) -> bool {
    let patience = Patience {
        spin_after: case.spin_after(),
        uptime: case.uptime,
    };

    case.agent.health().is_barren(patience, case.alarm)
}

/// Whether an agent that we watch by its files has stood short of its goals for `spin_after`.
fn stays_short_of_goal(case: &Case) -> bool {
    let spec = case.agent.spec();
    let effort = &case.history().effort;

    // A store of an earlier format has only `since`.
    let Some(flat_since) = effort.flat_since.or(effort.since) else {
        return false;
    };

    let has_files = Probes::has_polled_metrics(spec) || !spec.files.documents.is_empty();
    let is_known_by_metrics =
        has_files && matches!(spec.kind, Kind::Observed | Kind::Subscription(_));
    let time_left = (case.spin_after() - effort.flat_before).max(Span::zero());

    is_known_by_metrics
        && case.is_supervised()
        && case.agent.metrics().goals_met() == Some(false)
        && case.has_lasted(flat_since, time_left)
}

/// Whether its progress files were already stale when first read, and its work since has not moved them.
fn stays_stale(case: &Case) -> bool {
    let agent = case.agent;
    let effort = &case.history().effort;
    if effort.flat_before < case.spin_after() {
        return false;
    }
    if !agent.is_run_by_us() {
        return effort.last.is_some();
    }

    // One that we have only just started gets a run in which to show something.
    let is_in_run = case.run().is_some() || agent.probes().lags_behind_run();
    effort.runs > u64::from(is_in_run)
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

    let marks = case.agent.effort_marks(case.calendar, case.now());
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
    let metrics = case.agent.metrics().outcomes();
    let unmet = metrics.filter(|metric| metric.goal_met() != Some(true));
    let described = unmet.filter_map(|metric| describe(metric, case));

    described.take(METRICS_NAMED).collect::<Vec<_>>().join(", ")
}

fn describe(metric: &MetricRow, case: &Case) -> Option<String> {
    let value = metric.value?;

    let standing = metric.standing.as_ref();
    let left_best = standing.filter(|it| it.best != value || metric.changed_at > Some(it.best_at));

    // Rounding must not make two different values look the same.
    let is_close = left_best.is_some_and(|it| words::compact(it.best) == words::compact(value));
    let write = |amount: Amount| {
        if is_close {
            amount.to_string()
        } else {
            words::compact(amount)
        }
    };

    let mut text = format!("{} is at {}", metric.name, write(value));
    if let Some(goal) = metric.goal {
        text += &format!(" of {}", words::compact(goal));
    }
    if let Some(standing) = left_best {
        let age = case.age(standing.best_at);
        text += &format!(" (best {}, set {age} ago)", write(standing.best));
    }

    Some(text)
}
