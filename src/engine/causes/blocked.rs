//! The agent has met something that it cannot get past unaided.

use super::*;
use crate::engine::findings::Obstacle;

pub fn unknown_action(case: &Case) -> Vec<Said> {
    let agent = case.agent;
    let unknown = agent
        .summary
        .blocked
        .iter()
        .filter(|(_, (obstacle, _))| *obstacle == Obstacle::UnknownAction);
    let explain = |(action, (_, count)): (&String, &(Obstacle, usize))| {
        let nearest = words::nearest(action, agent.spec.work().filter_map(|(name, _)| name));
        let slip = nearest.map_or(String::new(), |known| {
            format!(", or have the scanner say {known}")
        });
        said(
            format!(
                "The config has no action {action}, which blocks {}",
                words::count(count, "finding")
            ),
            format!("Add [agents.{}.actions.{action}]{slip}.", agent.name),
        )
    };
    unknown.take(5).map(explain).collect()
}

pub fn auth_failed(case: &Case) -> Vec<Said> {
    let explain = |what: &String| {
        said(
            format!("It is not logged in: {what}"),
            "Log in with the agent's own command, or set its API key, and start it again.",
        )
    };
    case.signs().auth.iter().map(explain).collect()
}

/// A denial that the agent worked around is only a line in its feed.
pub fn permission_denied(case: &Case) -> Vec<Said> {
    let is_barren = |denied: &&Denied| {
        case.signs().moved_at < Some(denied.run_started_at) && case.agent.looks.are_settled()
    };
    let explain = |denied: &Denied| {
        let mut tools = denied.tools.clone();
        tools.sort();
        tools.dedup();
        let tools = tools.join(", ");
        said(
            format!(
                "Its run of {} reported success, but {tools} was not allowed and nothing moved",
                case.world.clock(denied.run_started_at)
            ),
            format!("Allow {tools} in the agent's own permissions, or run it so that it asks."),
        )
    };
    case.signs()
        .denied
        .iter()
        .filter(is_barren)
        .map(explain)
        .collect()
}

/// Where the last run failed, `run_failed` tells more.
pub fn queue_stuck(case: &Case) -> Vec<Said> {
    let (agent, summary) = (case.agent, &case.agent.summary);
    let is_stuck = summary.stranded > 0
        && summary.stranded == summary.actionable
        && case.signs().failure.is_none();
    let example = || {
        agent
            .findings
            .values()
            .find(|row| matches!(row.state, FindingState::Parked | FindingState::Blocked))
    };
    Vec::from_iter(
        (is_stuck && !case.is_excused())
            .then(example)
            .flatten()
            .map(|row| {
                let (count, why) = (
                    words::count(summary.stranded, "finding"),
                    row.why.as_deref().unwrap_or_default(),
                );
                said(
                    format!(
                        "It has {count} to act on, and can try none; {} is {}: {why}",
                        row.id, row.state
                    ),
                    format!(
                        "Mend that, then `dogwatch retry {} {}`; or dismiss it.",
                        agent.name, row.id
                    ),
                )
            }),
    )
}
