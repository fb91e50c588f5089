//! Headroom: what is left, what it buys, and when it runs out or frees.

use std::cmp::Reverse;

use super::days::{chart, today};
use crate::api::{BudgetEntry, Burn, Spender};
use crate::engine::{Agent, Engine, Headroom, lapses_at};
use crate::model::{Amount, OwnBudgetRow, Time, limits};

/// Each window of each budget: the config's, and then those that agents keep themselves.
///
/// A shared budget's next cost is that of the first agent that has one.
pub fn all_entries(engine: &Engine) -> Vec<BudgetEntry> {
    let mut entries = Vec::new();

    for name in engine.config().budgets.keys() {
        let mut agents = engine.roster().listed();
        let next_cost = agents.find_map(|agent| next_cost(agent, name, engine));

        entries.extend(configured(name, next_cost, engine));
    }

    for agent in engine.roster().listed() {
        entries.extend(own_entries(agent, engine.now()));
    }

    entries
}

/// Each window of each budget that the agent draws on, with its own next cost.
pub fn entries_of(agent: &Agent, engine: &Engine) -> Vec<BudgetEntry> {
    let mut entries = Vec::new();

    for name in agent.spec().budgets() {
        entries.extend(configured(name, next_cost(agent, name, engine), engine));
    }

    entries.extend(own_entries(agent, engine.now()));
    entries
}

/// What the agent's next run costs in a budget, or else the first of its tasks that draws on it.
fn next_cost(agent: &Agent, budget: &str, engine: &Engine) -> Option<Amount> {
    let unit = &engine.budgets().get(budget)?.unit;
    let draws_on_it = |budgets: &[String]| budgets.iter().any(|name| name == budget);

    if let Some(need) = agent.next_need(engine.budgets())
        && draws_on_it(&need.budgets)
    {
        return need.cost.get(unit).copied();
    }

    let mut tasks = agent.spec().work().map(|(_, task)| task);
    let task = tasks.find(|task| draws_on_it(&task.settings.budgets))?;

    task.settings.cost.get(unit).copied()
}

fn configured(name: &str, next_cost: Option<Amount>, engine: &Engine) -> Vec<BudgetEntry> {
    let next_cost = next_cost.filter(|cost| cost.is_positive());
    let windows = engine.budgets().headroom(name, engine.runs(), engine.now());

    let entry = |headroom: &Headroom| BudgetEntry {
        name: name.to_owned(),
        unit: Some(headroom.unit().to_owned()),
        window: Some(headroom.window().to_string()),
        limit: headroom.limit(),
        used: Some(headroom.used()),
        reserved: headroom.reserved(),
        headroom: Some(headroom.left()),
        frees_at: headroom.frees_at(),
        runs_out_at: headroom.runs_out_at(),
        agent: None,
        next_cost,
        buys: next_cost.and_then(|cost| headroom.left().fits(cost)),
        next_fits_at: next_cost.and_then(|cost| headroom.fits_at(cost)),
    };

    windows.iter().map(entry).collect()
}

fn own_entries(agent: &Agent, now: Time) -> impl Iterator<Item = BudgetEntry> {
    let rows = agent.own_budgets().all();

    rows.map(move |row| own_entry(row, agent, now))
}

fn own_entry(row: &OwnBudgetRow, agent: &Agent, now: Time) -> BudgetEntry {
    let budget = &row.budget;

    // Once its window has passed, what the agent last said no longer holds.
    let has_lapsed = lapses_at(row).is_some_and(|at| at <= now);
    let used = if has_lapsed { None } else { budget.used };

    let headroom = used.map(|used| (budget.limit - used).max(Amount::ZERO));
    let next_cost = agent.next_own_cost(row).filter(|cost| cost.is_positive());

    BudgetEntry {
        name: budget.name.clone(),
        unit: budget.unit.clone(),
        window: budget.window.clone(),
        limit: budget.limit,
        used,
        reserved: Amount::ZERO,
        headroom,
        frees_at: budget.resets_at.filter(|at| *at > now),
        runs_out_at: None,
        agent: Some(row.agent.clone()),
        next_cost,
        buys: next_cost.and_then(|cost| headroom?.fits(cost)),
        next_fits_at: None,
    }
}

/// Spend over the days in each of the agent's units, dollars first.
pub fn burns(agent: &Agent, engine: &Engine) -> Vec<Burn> {
    let units = agent.tallies().units();
    let mut burns: Vec<Burn> = units.map(|unit| burn(agent, unit, engine)).collect();

    burns.sort_by_key(|burn| burn.unit != "usd");
    burns
}

/// Spend in one unit, by the agent and those that share a budget in that unit with it.
fn burn(agent: &Agent, unit: &str, engine: &Engine) -> Burn {
    let mut shared = agent.spec().budgets();
    shared.retain(|name| engine.budgets().get(name).is_some_and(|it| it.unit == unit));

    let is_included = |other: &&Agent| {
        let shares = |name: &&str| other.spec().budgets().contains(name);

        other.name() == agent.name() || shared.iter().any(shares)
    };

    let mut burn = Burn {
        unit: unit.to_owned(),
        days: vec![Amount::ZERO; limits::CHART_DAYS],
        today_by_agent: Vec::new(),
    };

    for spender in engine.roster().listed().filter(is_included) {
        let days = chart(today(engine), |day| {
            spender.tallies().spend_in(unit, day..=day)
        });

        if let Some(&today) = days.last()
            && today.is_positive()
        {
            burn.today_by_agent.push(Spender {
                agent: spender.name().clone(),
                amount: today,
            });
        }

        for (sum, amount) in burn.days.iter_mut().zip(days) {
            *sum += amount;
        }
    }

    burn.today_by_agent
        .sort_by_key(|spender| Reverse(spender.amount));
    burn
}
