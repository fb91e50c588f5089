//! The agent goes through its findings, and nothing comes of it.

use super::case::Case;
use super::rule::Evidence;
use super::without_effect::RestingFindings;
use crate::config::MetricSource;
use crate::engine::duty::Duty;
use crate::model::{FindingRow, FindingState, MetricRow, Remedy, Span, Unmoved, words};

/// Rounds of nothing but reports, after which that is a habit.
const REPORT_ROUNDS: u32 = 3;

/// Successes in a row that must leave a metric where it was.
const UNMOVED_SUCCESSES: u32 = 2;

/// A metric that we poll may lag a watched agent's `done` by one reading.
const READING_LAG: Span = Span::seconds(90);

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

        let mend = format!("Have it write its result where {metric} is read from.");
        let remedy = match RestingFindings::of(case) {
            Some(resting) => {
                let lead = format!("{mend} {}, so then run ", resting.describe(case));

                resting.remedy(&lead, case)
            }
            None => mend.into(),
        };

        let Unmoved { action, count, .. } = unmoved;
        found.push(Evidence::new(
            format!("{action} succeeded {count} times in a row, but {metric} {state}"),
            remedy,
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
    let neglected = findings.summary().neglected();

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
        Remedy::with_command("Raise its priority, or ", "retry", agent, ".")
            .with_arguments([id.as_str()])
    } else {
        "Have the agent keep failed work in its queue, and not file it as handled.".into()
    };

    vec![Evidence::new(text, remedy)]
}

fn was_passed_over(finding: &FindingRow, case: &Case) -> bool {
    if !finding.is_ours() {
        return case.history().handled_at > finding.failed_at;
    }

    // In our own queue, a finding that is resting or waiting for budget has not been passed over.
    let ready_at = finding.not_before.max(finding.failed_at);

    case.agent.findings().summary().action_last_tried_at() > ready_at
}

/// Its findings are only ever reported, and nothing moves.
pub fn report_only(case: &Case) -> Vec<Evidence> {
    let summary = case.agent.findings().summary();
    let history = case.history();
    let rounds = history.report_rounds.max(history.report_ticks);

    let only_reports = rounds >= REPORT_ROUNDS && summary.reports > 0 && summary.actionable == 0;
    if !only_reports || !case.owes_outcomes() || case.has_moved_lately() {
        return Vec::new();
    }

    let is_recent = |at| !case.has_lasted(at, case.spin_after());
    if summary.last_acted_at().is_some_and(is_recent) {
        return Vec::new();
    }

    let reports = words::count(summary.reports, "finding");
    let effect = format!("{rounds} rounds of reporting have moved nothing");

    if summary.with_action > 0 {
        return vec![Evidence::new(
            format!("It has {reports} to report, none left to act on, and {effect}"),
            "Its actions are all filed as handled. See that each had its effect.",
        )];
    }

    vec![Evidence::new(
        format!("It has {reports}, none with an action, and {effect}"),
        "Give findings an `action` that does the work, \
         or set audit = true if reports are all it promises.",
    )]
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

/// Findings rest as done after a success that moved nothing. It is a warning, and outlasts
/// `progress_not_written`.
pub fn done_without_effect(case: &Case) -> Vec<Evidence> {
    // A log has neither the scans nor the count behind `progress_not_written`, so its word is taken.
    if case.duty == Duty::Replay {
        return Vec::new();
    }

    let Some(resting) = RestingFindings::of(case) else {
        return Vec::new();
    };

    let is_named_already = !progress_not_written(case).is_empty();
    if !resting.has_been_passed_over(case) || is_named_already || !case.owes_outcomes() {
        return Vec::new();
    }

    let remedy = resting.remedy("If their work is still to do, run ", case);

    vec![Evidence::new(resting.describe(case), remedy).into_warning()]
}
