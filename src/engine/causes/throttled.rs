//! The agent is held back by something that will free by itself.

use super::*;
use crate::engine::budgets::Need;

pub fn rate_limited(case: &Case) -> Vec<Said> {
    let explain = |limited: &RateLimit| {
        let until = case.world.clock(limited.until.unwrap_or_default());
        said(
            format!("It is rate limited until {until}: {}", limited.what),
            "Nothing, unless it happens often.",
        )
    };
    case.signs()
        .rate_limit
        .iter()
        .filter(|limited| !case.alarm.passed(limited.until.unwrap_or_default()))
        .map(explain)
        .collect()
}

pub fn budget_spent(case: &Case) -> Vec<Said> {
    configured_budget(case)
        .into_iter()
        .chain(own_budget(case))
        .collect()
}

fn until(case: &Case, frees_at: Option<Time>) -> String {
    frees_at.map_or(String::new(), |at| {
        case.alarm.passed(at);
        format!(" until {}", case.world.clock(at))
    })
}

fn configured_budget(case: &Case) -> Option<Said> {
    let (agent, world) = (case.agent, case.world);
    if world.config.budgets.is_empty()
        || (agent.work.has_job() && world.claimed(&agent.name).is_none())
    {
        return None;
    }
    let last_run = || {
        world
            .runs
            .values()
            .rev()
            .find(|run| *run.agent == *agent.name)
    };
    let was_cut_short = || last_run().is_some_and(|run| run.ended_by == Some(EndedBy::Budget));
    let scans = agent.spec.scanners().map(|(_, task)| Need::of(task));
    let dear_scan = scans
        .into_iter()
        .find(|need| !need.cost.is_empty() && world.shortfall(&agent.name, need).is_some());
    let need = match (world.claimed(&agent.name), agent.next_need(world)) {
        (Some(need), _) => need.clone(),
        (None, Some(need)) if agent.row.finished.is_none() => need,
        _ if dear_scan.is_some() => dear_scan?,
        _ if agent.spec.work().next().is_none() || was_cut_short() => Need {
            budgets: agent.spec.settings.budgets.clone(),
            cost: Spend::new(),
        },
        _ => return None,
    };
    let short = world
        .shortfall(&agent.name, &need)
        .filter(|short| !short.is_forever())?;
    let limit = format!(
        "{} allows {} {}",
        short.budget,
        words::quantity(short.limit, &short.unit),
        short.per_window()
    );
    let lack = match short.cost.is_positive() {
        true => format!(
            "has no room for {} more",
            words::bare(short.cost, &short.unit)
        ),
        false => "is spent".into(),
    };
    Some(said(
        format!("{limit}, and {lack}{}", until(case, short.frees_at)),
        format!("Wait, or raise per_{}.", short.window),
    ))
}

fn own_budget(case: &Case) -> Option<Said> {
    let spent = case
        .agent
        .spent_own_budgets()
        .find(|row| row.lapses_at().is_none_or(|at| !case.alarm.passed(at)))?;
    let BudgetUpdate {
        name,
        limit,
        used,
        resets_at,
        ..
    } = &spent.budget;
    let evidence = format!(
        "It has used {} of {limit} in its own budget {name}{}",
        used.unwrap_or_default(),
        until(case, *resets_at)
    );
    Some(said(evidence, "Wait, or raise the agent's own limit."))
}
