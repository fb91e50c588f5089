//! A loop has not reached its goal, or its checks cannot tell.

use super::case::Case;
use super::flaws;
use super::rule::Evidence;
use crate::engine::agent::{Agent, is_in_queue};
use crate::engine::effect::Purpose;
use crate::model::{Finish, Remedy, UntilResult, UntilState, words};

/// Its `until` or `before` cannot run, or one of those or its `after` has hung.
pub fn goal_check_broken(case: &Case) -> Vec<Evidence> {
    if case.agent.lifecycle().is_stopped() {
        return Vec::new();
    }

    let lacking: Vec<Evidence> = case
        .agent
        .probes()
        .flaws()
        .iter()
        .filter(|flaw| !case.agent.may_yet_mend(flaw))
        .filter_map(flaws::as_broken_check)
        .collect();
    if !lacking.is_empty() {
        return lacking;
    }

    let found = hung(case)
        .or_else(|| broken_until(case))
        .or_else(|| broken_before(case));

    Vec::from_iter(found)
}

fn hung(case: &Case) -> Option<Evidence> {
    if !case.agent.is_busy() {
        return None;
    }

    let process = case.processes.helper_of(case.agent.name())?;
    let silence = words::age(process.long_silence(case.alarm)?);
    let name = process.purpose().helper_name()?;

    let lead = "If it is only slow, raise silent_after. Otherwise mend it, and ";
    let rest = if *process.purpose() == Purpose::After {
        " ends it and runs the work again."
    } else {
        " ends it and tries it again."
    };

    Some(Evidence::new(
        format!("Its `{name}` has printed nothing for {silence}, and no run starts meanwhile"),
        Remedy::with_command(lead, "start", case.agent.name(), rest),
    ))
}

fn broken_until(case: &Case) -> Option<Evidence> {
    case.agent.spec().until.as_ref()?;
    let last = case.agent.goal().last_if(UntilState::Broken)?;

    Some(broken("Its `until`", &last.how, case))
}

fn broken_before(case: &Case) -> Option<Evidence> {
    let agent = case.agent;
    let before = agent.goal().broken_before()?;

    let mut work = agent.spec().work();
    let (action, task) = work.find(|(action, _)| *action == before.action.as_deref())?;
    task.before.as_ref()?;

    let Some(action) = action else {
        return Some(broken("Its `before`", &before.how, case));
    };

    let mut findings = agent.findings().all();
    findings.find(|row| row.action == action && is_in_queue(row))?;

    let subject = format!("The `before` of action {action}");
    Some(broken(&subject, &before.how, case))
}

fn broken(subject: &str, how: &str, case: &Case) -> Evidence {
    let lead = "Mend it; no run starts until then. It is tried again by itself, or at once on ";

    Evidence::new(
        format!("{subject} {how}"),
        Remedy::with_command(lead, "start", case.agent.name(), "."),
    )
}

/// A run left a pinned file changed, so that `until` may not be the check that the operator wrote.
pub fn pin_changed(case: &Case) -> Vec<Evidence> {
    let paths = case.agent.goal().changed_pins();
    if paths.is_empty() || case.agent.spec().until.is_none() {
        return Vec::new();
    }

    let text = format!(
        "Its run left {} changed or gone ({}), so its `until` proves nothing",
        words::count(paths.len(), "pinned file"),
        paths.join(", "),
    );
    let lead = "Put back what was pinned, and it goes on by itself. To accept the change, ";
    let rest = " shows it in a pause.";

    let remedy = if case.pauses.is_at_gate(case.agent.name()) {
        "Answer its pause: a resume accepts the change. Or cancel, and put back what was pinned."
            .into()
    } else {
        Remedy::with_command(lead, "start", case.agent.name(), rest)
    };

    vec![Evidence::new(text, remedy)]
}

/// The loop has ended short of its goal.
pub fn gave_up(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let Some(shortfall) = unmet_until(agent).or_else(|| unmet_metric(agent)) else {
        return Vec::new();
    };

    let runs = words::count(agent.timetable().runs(), "run");
    let text = format!("It has ended after {runs}, and {shortfall}");

    let lead = "Read its last runs. Then raise max_runs, or ";
    let remedy = Remedy::with_command(lead, "start", agent.name(), " begins the loop again.");

    vec![Evidence::new(text, remedy)]
}

fn unmet_until(agent: &Agent) -> Option<String> {
    if !agent.has_given_up() {
        return None;
    }

    let last = agent.goal().last().map(last_try).unwrap_or_default();

    Some(format!("its `until` never held{last}"))
}

/// With no `until`, a loop's goals are those of its metrics, as they are read after its last run.
fn unmet_metric(agent: &Agent) -> Option<String> {
    let has_run_out = agent.lifecycle().finished() == Some(Finish::MaxRuns);
    if !has_run_out || agent.spec().until.is_some() || agent.job().is_in_hand() {
        return None;
    }

    let mut metrics = agent.metrics().all();
    let metric = metrics.find(|metric| metric.goal_met() == Some(false))?;

    Some(format!(
        "{} is {}, short of its goal of {}",
        metric.name, metric.value?, metric.goal?
    ))
}

/// A clause on how `until` last ended.
fn last_try(last: &UntilResult) -> String {
    let output = last.quote();

    if output.is_empty() {
        format!(": it {}", last.how)
    } else {
        format!(": it {}; output: {output}", last.how)
    }
}
