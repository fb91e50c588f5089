//! The agent is busy, and nothing comes of it.

use super::*;
use crate::config::MetricSource;
use crate::engine::Mode;

const REPORT_ROUNDS: u32 = 3;
const UNMOVED_SUCCESSES: u32 = 2;
/// A metric that we poll may lag a watched agent's `done` by one reading.
const READING_LAG: Span = Span::seconds(90);
/// An agent that works in bursts, such as a nightly one, stays under suspicion between them.
const BETWEEN_STRETCHES: Span = Span::hours(48);

impl Case<'_> {
    fn owes_outcomes(&self) -> bool {
        !self.agent.spec.settings.audit && self.agent.goals_met() != Some(true)
    }

    /// Since when it has kept at work with no outcome, once that is longer than `spin_after`.
    fn barren_since(&self) -> Option<Time> {
        let (effort, patience) = (&self.signs().effort, self.agent.spec.settings.spin_after);
        let (since, last) = effort
            .since
            .zip(effort.last)
            .filter(|_| !self.is_excused())?;
        // The stretch that made the last outcome was not barren, and the present one gets its time.
        let barren = effort.stretches + u32::from(self.signs().moved_at.is_none());
        let is_habit = barren > 2 || (barren == 2 && self.has_lasted(since, patience));
        if is_habit && !self.has_lasted(last, BETWEEN_STRETCHES) {
            return Some(since);
        }
        // The steps that wrap up a piece of work are not a new attempt.
        let kept_at_it = last > since + patience / 8;
        (kept_at_it && self.has_lasted(since, patience) && !self.has_lasted(last, patience))
            .then_some(since)
    }

    fn metrics_in_words(&self) -> String {
        let show = |metric: &MetricRow| {
            let goal = metric.goal.map_or(String::new(), |goal| {
                format!(" of {}", words::compact(goal))
            });
            Some(format!(
                "{} is at {}{goal}",
                metric.name,
                words::compact(metric.value?)
            ))
        };
        let unmet = self
            .agent
            .metrics
            .values()
            .filter(|metric| metric.goal_met() != Some(true));
        unmet
            .filter_map(show)
            .take(3)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

pub fn no_progress(case: &Case) -> Vec<Said> {
    let (agent, effort) = (case.agent, &case.signs().effort);
    if !agent.is_measured() || !case.owes_outcomes() {
        return Vec::new();
    }
    let is_polled = agent
        .spec
        .metrics
        .values()
        .any(|metric| metric.source != MetricSource::Events);
    let is_watched_by_metrics = agent.spec.kind == Kind::Observed
        && is_polled
        && (agent.enabled || case.world.mode != Mode::Live);
    let falls_short = |since: &Time| {
        is_watched_by_metrics
            && agent.goals_met() == Some(false)
            && !case.is_excused()
            && case.has_lasted(*since, agent.spec.settings.spin_after)
    };
    let Some(since) = case.barren_since().or(effort.since.filter(falls_short)) else {
        return Vec::new();
    };
    let first_reading = || {
        agent
            .metrics
            .values()
            .filter_map(|metric| metric.first_at)
            .min()
    };
    let flat = case.age(
        case.signs()
            .moved_at
            .or_else(first_reading)
            .unwrap_or(since)
            .min(since),
    );
    let counts = [(effort.runs, "run"), (effort.steps, "step")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let spend = Some(words::spend(&effort.spend)).filter(|spend| !spend.is_empty());
    let put_in: Vec<String> = counts
        .map(|(count, noun)| words::count(count, noun))
        .chain(spend)
        .collect();
    let despite = if put_in.is_empty() {
        String::new()
    } else {
        format!(", despite {}", put_in.join(", "))
    };
    vec![said(
        format!(
            "No progress for {flat}{despite}: {}",
            case.metrics_in_words()
        ),
        "Read its latest steps to see where the work goes. If outcomes take this long, raise spin_after.",
    )]
}

/// With nothing to measure, we cannot tell, and say so.
pub fn no_metric(case: &Case) -> Vec<Said> {
    let since = (!case.agent.is_measured() && case.owes_outcomes())
        .then(|| case.barren_since())
        .flatten();
    Vec::from_iter(since.map(|since| {
        let evidence = format!(
            "It has been busy for {}, and dogwatch cannot measure its progress",
            case.age(since)
        );
        said(
            evidence,
            "Declare a metric, have it send `metric` events, or run it in a git folder.",
        )
        .warning_if(true)
    }))
}

pub fn report_only(case: &Case) -> Vec<Said> {
    let (summary, rounds) = (
        &case.agent.summary,
        case.signs().report_rounds.max(case.signs().report_ticks),
    );
    let only_reports = rounds >= REPORT_ROUNDS && summary.reports > 0 && summary.actionable == 0;
    Vec::from_iter((only_reports && case.owes_outcomes() && !case.has_moved_lately()).then(|| {
        let findings = words::count(summary.reports, "finding");
        said(
            format!("It has {findings}, none with an action, and {rounds} rounds of reporting have moved nothing"),
            "Give findings an `action` that does the work, or set audit = true if reports are all it promises.",
        )
    }))
}

pub fn repeating_reports(case: &Case) -> Vec<Said> {
    let settings = &case.agent.spec.settings;
    // It holds until the next repeat would be well overdue, so that it does not flap between repeats.
    let holds_for = |repeat: &Repeat| {
        ((repeat.at - repeat.before) * 2)
            .max(settings.spin_after)
            .min(settings.cooldown)
    };
    let explain = |repeat: &Repeat| {
        let (gap, cooldown) = (
            words::age(repeat.at - repeat.before),
            words::age(settings.cooldown),
        );
        said(
            format!(
                "{} was reported again after {gap}, within its cooldown of {cooldown} ({} so far)",
                repeat.finding,
                words::count(repeat.count, "repeat")
            ),
            "Have the agent remember what it has reported, and act on it instead.",
        )
    };
    case.signs()
        .repeated
        .iter()
        .filter(|repeat| !case.has_lasted(repeat.at, holds_for(repeat)))
        .map(explain)
        .collect()
}

pub fn progress_not_written(case: &Case) -> Vec<Said> {
    let agent = case.agent;
    let holds = |(metric, unmoved): &(&String, &Unmoved)| {
        let is_polled = agent
            .spec
            .metrics
            .get(*metric)
            .is_some_and(|metric| metric.source != MetricSource::Events);
        let may_lag =
            is_polled && agent.spec.work().next().is_none() && unmoved.count == UNMOVED_SUCCESSES;
        let is_met = agent.metrics.get(*metric).and_then(MetricRow::goal_met) == Some(true);
        unmoved.count >= UNMOVED_SUCCESSES
            && !is_met
            && (!may_lag || case.has_lasted(unmoved.at, READING_LAG))
    };
    let explain = |(metric, Unmoved { action, count, .. }): (&String, &Unmoved)| {
        let value = agent.metrics.get(metric).and_then(|row| row.value);
        let standing = value.map_or("has never been read".into(), |value| {
            format!("is still {}", words::compact(value))
        });
        said(
            format!("{action} succeeded {count} times in a row, but {metric} {standing}"),
            format!("Have it write its result where {metric} is read from."),
        )
    };
    case.signs()
        .unmoved
        .iter()
        .filter(holds)
        .map(explain)
        .collect()
}

pub fn failure_not_retried(case: &Case) -> Vec<Said> {
    let agent = case.agent;
    let neglected = agent
        .summary
        .neglected
        .as_ref()
        .and_then(|id| agent.findings.get(id.as_str()));
    let Some((finding, failed_at)) =
        neglected.and_then(|finding| Some((finding, finding.failed_at?)))
    else {
        return Vec::new();
    };
    // In our own queue, a finding that is resting or waiting for budget has not been passed over.
    let was_passed_over = || match finding.scanner {
        Some(_) => agent.findings.values().any(|other| {
            other.is_actionable() && other.tried_at > finding.not_before.max(Some(failed_at))
        }),
        None => case.signs().handled_at > Some(failed_at),
    };
    Vec::from_iter((case.has_lasted(failed_at, agent.spec.settings.spin_after) && was_passed_over()).then(
        || {
            let what = if finding.state == FindingState::Refused { "was refused" } else { "failed" };
            said(
                format!(
                    "{} {what} {} ago and has not been tried since, while other findings were handled",
                    finding.id,
                    case.age(failed_at)
                ),
                match finding.scanner {
                    Some(_) => {
                        format!("Raise its priority, or `dogwatch retry {} {}`.", agent.name, finding.id)
                    }
                    None => {
                        "Have the agent keep failed work in its queue, and not file it as handled.".into()
                    }
                },
            )
        },
    ))
}

pub fn step_loop(case: &Case) -> Vec<Said> {
    let evidence = case
        .agent
        .run
        .as_ref()
        .filter(|run| run.is_underway())
        .and_then(|run| run.steps.evidence());
    Vec::from_iter(evidence.map(|evidence| {
        said(
            evidence,
            "Steer it with `dogwatch say`, or stop it. pause_after.loop pauses it for you.",
        )
    }))
}
