//! Headroom: what is left, what it buys, and when it runs out or frees.

use std::collections::BTreeMap;

use super::days::today;
use super::outlook::{LimitOnWork, WorkOutlook};
use crate::api::BudgetEntry;
use crate::config::BudgetWindow;
use crate::engine::{Agent, Engine, Headroom, Need, lapses_at};
use crate::model::{Amount, OwnBudgetRow, RunRow, Span, SpendMarks, Time, USD};

/// Each window of each budget: the config's, and then those that agents keep themselves.
///
/// A shared budget's next cost is that of the first agent that has one.
pub fn all_entries(engine: &Engine) -> Vec<BudgetEntry> {
    let mut entries = Vec::new();
    let mut spenders = spenders_by_budget(engine);

    for name in engine.budgets().names() {
        let spenders = spenders.remove(name.as_str()).unwrap_or_default();

        let has_cost = |need: &Need| cost_in(name, need, engine).is_some();
        let mut needs = spenders.iter().filter_map(|it| next_need(it, name, engine));
        let need = needs.find(has_cost);
        let need = need.map(|need| within_common_budgets(need, &spenders));

        entries.extend(configured(name, need.as_ref(), &spenders, engine));
    }

    for agent in engine.roster().listed() {
        entries.extend(own_entries(agent, engine.now()));
    }

    entries
}

/// The listed agents that draw on each budget.
fn spenders_by_budget(engine: &Engine) -> BTreeMap<&str, Vec<&Agent>> {
    let mut spenders: BTreeMap<&str, Vec<&Agent>> = BTreeMap::new();

    for agent in engine.roster().listed() {
        for budget in agent.spec().budgets() {
            spenders.entry(budget).or_default().push(agent);
        }
    }

    spenders
}

/// Leaves out of a need the budgets that do not hold back every one of these agents.
fn within_common_budgets(mut need: Need, spenders: &[&Agent]) -> Need {
    for agent in spenders {
        let budgets = agent.spec().budgets();

        need.budgets.retain(|name| budgets.contains(&name.as_str()));
    }

    need
}

/// Each window of each budget that the agent draws on, with its own next cost.
pub fn entries_of(agent: &Agent, engine: &Engine) -> Vec<BudgetEntry> {
    let mut entries = Vec::new();

    for name in agent.spec().budgets() {
        let need = next_need(agent, name, engine);

        let draws_on_it = |other: &&Agent| other.spec().budgets().contains(&name);
        let spenders: Vec<&Agent> = engine.roster().listed().filter(draws_on_it).collect();

        entries.extend(configured(name, need.as_ref(), &spenders, engine));
    }

    entries.extend(own_entries(agent, engine.now()));
    entries
}

/// What the agent's next run needs, if it draws on this budget, or else the first of its tasks that does.
fn next_need(agent: &Agent, budget: &str, engine: &Engine) -> Option<Need> {
    let of_tasks = agent
        .spec()
        .work()
        .map(|(_, task)| Need::declared(&task.settings));
    let mut needs = agent
        .next_need(engine.budgets())
        .into_iter()
        .chain(of_tasks);

    needs.find(|need| need.budgets.iter().any(|name| name == budget))
}

fn cost_in(budget: &str, need: &Need, engine: &Engine) -> Option<Amount> {
    let unit = &engine.budgets().get(budget)?.unit;

    need.cost
        .get(unit)
        .copied()
        .filter(|cost| cost.is_positive())
}

/// Each window of this budget, and of the others that the same run draws on.
fn outlook<'a>(name: &'a str, need: Option<&'a Need>, engine: &'a Engine) -> WorkOutlook<'a> {
    let budgets = match need {
        Some(need) => need.budgets.iter().map(String::as_str).collect(),
        None => vec![name],
    };

    let mut limits = Vec::new();
    for budget in budgets {
        let cost = need.and_then(|need| cost_in(budget, need, engine));

        for headroom in engine
            .budgets()
            .headroom(budget, engine.runs(), engine.now())
        {
            limits.push(LimitOnWork {
                budget,
                headroom,
                cost,
            });
        }
    }

    WorkOutlook {
        limits,
        calendar: &engine.config().calendar,
        now: engine.now(),
    }
}

fn configured(
    name: &str,
    need: Option<&Need>,
    spenders: &[&Agent],
    engine: &Engine,
) -> Vec<BudgetEntry> {
    let outlook = outlook(name, need, engine);

    let mut entries = Vec::new();
    for limit in outlook.limits.iter().filter(|limit| limit.budget == name) {
        let headroom = &limit.headroom;

        let entry = BudgetEntry {
            name: name.to_owned(),
            unit: Some(headroom.unit().to_owned()),
            window: Some(headroom.window().to_string()),
            limit: headroom.limit(),
            used: Some(headroom.used()),
            spend_marks: SpendMarks::default(),
            reserved: headroom.reserved(),
            headroom: Some(headroom.left()),
            frees_at: headroom.frees_at(),
            runs_out_at: outlook.runs_out_at(limit, spenders),
            agent: None,
            next_cost: limit.cost,
            buys: outlook.buys(limit),
            next_fits_at: limit.cost.and(outlook.next_fits_at()),
        };

        let marks = window_marks(name, headroom, spenders, engine);
        entries.push(with_marks(entry, marks));
    }

    entries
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
fn window_marks(
    name: &str,
    headroom: &Headroom,
    spenders: &[&Agent],
    engine: &Engine,
) -> SpendMarks {
    if headroom.unit() != USD {
        return SpendMarks::default();
    }

    let now = engine.now();
    let last_day = today(engine);
    let of_agents_since = |day| {
        spenders
            .iter()
            .map(|agent| agent.tallies().spend_marks_between(day, last_day))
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
        BudgetWindow::Total => of_runs_since(Time::MIN_UTC),
        BudgetWindow::Day => of_agents_since(last_day),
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
