//! The agent has met something that it cannot get past unaided.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::agent::Obstacle;
use crate::model::words;

/// A scanner that invents an action for each finding gets no more causes than this.
const UNKNOWN_ACTIONS_NAMED: usize = 5;

/// Findings name an action that the config lacks.
pub fn unknown_action(case: &Case) -> Vec<Evidence> {
    let blocked = case.agent.findings().summary().blocked.iter();
    let unknown = blocked.filter(|(_, blockage)| blockage.obstacle == Obstacle::UnknownAction);

    unknown
        .take(UNKNOWN_ACTIONS_NAMED)
        .map(|(action, blockage)| lacks_action(action, blockage.count, case))
        .collect()
}

fn lacks_action(action: &str, count: usize, case: &Case) -> Evidence {
    let findings = words::count(count, "finding");
    let text = format!("The config has no action {action}, which blocks {findings}");

    let table = format!("[agents.{}.actions.{action}]", case.agent.name());
    let known = case.agent.spec().work().filter_map(|(name, _)| name);
    let remedy = match words::nearest(action, known) {
        Some(nearest) => format!("Add {table}, or have the scanner say {nearest}."),
        None => format!("Add {table}."),
    };

    Evidence::new(text, remedy)
}

/// Every finding that it could act on is parked or blocked.
pub fn queue_stuck(case: &Case) -> Vec<Evidence> {
    let agent = case.agent;
    let summary = agent.findings().summary();

    let is_stuck = summary.stranded > 0 && summary.stranded == summary.actionable;
    // Where the last run failed, `run_failed` tells more.
    let has_failed =
        case.history().failure.is_some() && agent.health().fruitful_timeout().is_none();
    if !is_stuck || has_failed || case.is_excused() {
        return Vec::new();
    }

    let first = summary.first_parked_or_blocked();
    let Some(example) = first.and_then(|id| agent.findings().get(id)) else {
        return Vec::new();
    };

    let text = format!(
        "It has {} to act on, and can try none; {} is {}: {}",
        words::count(summary.stranded, "finding"),
        example.id,
        example.state,
        example.why.as_deref().unwrap_or_default(),
    );
    let remedy = format!(
        "Mend that, then `dogwatch retry {} {}`; or dismiss it.",
        agent.name(),
        example.id,
    );

    vec![Evidence::new(text, remedy)]
}

/// Its model does not accept its login.
pub fn auth_failed(case: &Case) -> Vec<Evidence> {
    let Some(what) = &case.history().auth else {
        return Vec::new();
    };

    vec![Evidence::new(
        format!("It is not logged in: {what}"),
        "Log in with the agent's own command, or set its API key, and start it again.",
    )]
}

/// A run reported success, though a tool was denied it and nothing moved. A denial that the agent
/// worked around is only a line in its feed.
pub fn permission_denied(case: &Case) -> Vec<Evidence> {
    let Some(denied) = &case.history().denied else {
        return Vec::new();
    };

    let has_moved = case.agent.health().has_moved_since(denied.run_started_at);
    let awaits_reading = case.agent.probes().lags_behind_run() && !denied.is_repeated;
    if has_moved || awaits_reading || case.agent.goal().is_met() {
        return Vec::new();
    }

    let mut tools = denied.tools.clone();
    tools.sort();
    tools.dedup();
    let tools = tools.join(", ");
    let started = case.clock(denied.run_started_at);

    vec![Evidence::new(
        format!(
            "Its run of {started} reported success, but {tools} was not allowed and nothing moved"
        ),
        format!("Allow {tools} in the agent's own permissions, or run it so that it asks."),
    )]
}
