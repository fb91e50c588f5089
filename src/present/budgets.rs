//! Headroom: what is left, what it buys, and when it runs out or frees.

use std::cmp::Reverse;

use chrono::Days;

use super::days::{chart, today};
use crate::api::{BudgetEntry, Burn, Spender};
use crate::config::BudgetWindow;
use crate::engine::{Agent, Engine, Headroom, lapses_at};
use crate::model::{Amount, OwnBudgetRow, RunRow, Span, SpendMarks, Time, USD, limits};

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
        spend_marks: SpendMarks::default(),
        reserved: headroom.reserved(),
        headroom: Some(headroom.left()),
        frees_at: headroom.frees_at(),
        runs_out_at: headroom.runs_out_at(),
        agent: None,
        next_cost,
        buys: next_cost.and_then(|cost| headroom.left().fits(cost)),
        next_fits_at: next_cost.and_then(|cost| headroom.fits_at(cost)),
    };

    let marked = |headroom| with_marks(entry(headroom), window_marks(name, headroom, engine));

    windows.iter().map(marked).collect()
}

/// Marks an entry. Where nothing is known of what was spent, nothing is said of what is left.
fn with_marks(mut entry: BudgetEntry, marks: SpendMarks) -> BudgetEntry {
    entry.spend_marks = marks;

    if marks.is_unknown && entry.used == Some(Amount::ZERO) {
        entry.used = None;
        entry.headroom = None;
        entry.buys = None;
    }

    entry
}

/// The marks on what has been spent in one window of a dollar budget.
fn window_marks(name: &str, headroom: &Headroom, engine: &Engine) -> SpendMarks {
    if headroom.unit() != USD {
        return SpendMarks::default();
    }

    let now = engine.now();
    let of_agents_since = |day| {
        let agents = engine.roster().listed();
        let members = agents.filter(|agent| agent.spec().budgets().contains(&name));

        members
            .map(|agent| agent.tallies().spend_marks_since(day))
            .sum()
    };
    let of_runs_since = |since: Time| {
        let is_included = |run: &&RunRow| {
            run.budgets.iter().any(|it| it == name) && run.ended_at.is_none_or(|at| at > since)
        };

        engine
            .runs()
            .all()
            .filter(is_included)
            .map(RunRow::spend_marks)
            .sum()
    };

    match headroom.window() {
        BudgetWindow::Run => of_runs_since(now),
        BudgetWindow::Hour => of_runs_since(now - Span::hours(1)),
        BudgetWindow::Day => of_agents_since(today(engine)),
        BudgetWindow::Month => of_agents_since(engine.config().calendar.first_of_month(now)),
    }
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
        spend_marks: SpendMarks::default(),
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

    burns.sort_by_key(|burn| burn.unit != USD);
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
        spend_marks: SpendMarks::default(),
    };

    if unit == USD {
        let first_day = today(engine) - Days::new(limits::CHART_DAYS as u64 - 1);
        let spenders = engine.roster().listed().filter(is_included);

        burn.spend_marks = spenders
            .map(|it| it.tallies().spend_marks_since(first_day))
            .sum();
    }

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
