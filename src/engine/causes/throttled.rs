//! The agent is held back by something that will free by itself.

use super::*;
use crate::engine::budgets::Need;

pub fn rate_limited(case: &Case) -> Vec<Said> {
    let explain = |limited: &Limited| {
        let until = case.world.clock(limited.until);
        said(
            format!("It is rate limited until {until}: {}", limited.what),
            "Nothing, unless it happens often.",
        )
    };
    case.signs().limited.iter().filter(|limited| !case.alarm.passed(limited.until)).map(explain).collect()
}

pub fn budget_spent(case: &Case) -> Vec<Said> {
    configured_budget(case).into_iter().chain(own_budget(case)).collect()
}

fn until(case: &Case, frees_at: Option<Time>) -> String {
    frees_at.map_or(String::new(), |at| {
        case.alarm.passed(at);
        format!(" until {}", case.world.clock(at))
    })
}

fn configured_budget(case: &Case) -> Option<Said> {
    let (agent, world) = (case.agent, case.world);
    if world.config.budgets.is_empty() || (agent.work.has_job() && world.claimed(&agent.name).is_none()) {
        return None;
    }
    let last_run = || world.runs.values().rev().find(|run| *run.agent == *agent.name);
    let was_cut_short = || last_run().is_some_and(|run| run.ended_by == Some(EndedBy::Budget));
    let need = match (world.claimed(&agent.name), agent.next_need(world)) {
        (Some(need), _) => need.clone(),
        (None, Some(need)) if agent.row.finished.is_none() => need,
        _ if agent.spec.work().next().is_none() || was_cut_short() => {
            Need { budgets: agent.spec.settings.budgets.clone(), cost: Spend::new() }
        }
        _ => return None,
    };
    let short = world.shortfall(&agent.name, &need).filter(|short| !short.is_forever())?;
    let limit = format!(
        "{} allows {} {}",
        short.budget,
        words::quantity(short.limit, &short.unit),
        short.per_window()
    );
    let lack = match short.cost.is_positive() {
        true => format!("has no room for {} more", words::bare(short.cost, &short.unit)),
        false => "is spent".into(),
    };
    Some(said(
        format!("{limit}, and {lack}{}", until(case, short.frees_at)),
        format!("Wait, or raise per_{}.", short.window),
    ))
}

fn own_budget(case: &Case) -> Option<Said> {
    let agent = case.agent;
    let next_cost = |row: &OwnBudgetRow| agent.next_own_cost(row).unwrap_or(Amount::from_millionths(1));
    let is_spent = |row: &&OwnBudgetRow| {
        let lacks_room = row.budget.used.is_some_and(|used| used + next_cost(row) > row.budget.limit);
        lacks_room
            && next_cost(row) <= row.budget.limit
            && row.lapses_at().is_none_or(|at| !case.alarm.passed(at))
    };
    let BudgetUpdate { name, limit, used, resets_at, .. } =
        &agent.own_budgets.values().find(is_spent)?.budget;
    let evidence = format!(
        "It has used {} of {limit} in its own budget {name}{}",
        used.unwrap_or_default(),
        until(case, *resets_at)
    );
    Some(said(evidence, "Wait, or raise the agent's own limit."))
}
