//! Headroom: what is left, what it buys, and when it runs out or frees.

use std::collections::BTreeSet;

use crate::api::*;
use crate::config::BudgetWindow;
use crate::engine::Engine;
use crate::engine::agent::Agent;
use crate::model::*;

impl Engine {
    /// One for each window. The next cost is that of `asker`, or else of the first agent that has one.
    pub(super) fn budget_entries(&self, name: &str, asker: Option<&Agent>) -> Vec<BudgetEntry> {
        let (world, now) = (&self.world, self.world.now);
        let Some((budget, ledger)) = world.config.budgets.get(name).zip(world.ledgers.get(name))
        else {
            return Vec::new();
        };
        let cost_to = |agent: &Agent| {
            let declared = || {
                agent
                    .spec
                    .work()
                    .find(|(_, task)| task.settings.budgets.iter().any(|it| it == name))
            };
            let need = agent
                .next_need(world)
                .filter(|need| need.budgets.iter().any(|it| it == name));
            need.map(|need| need.cost)
                .or_else(|| Some(declared()?.1.settings.cost.clone()))?
                .get(&budget.unit)
                .copied()
        };
        let next_cost = asker
            .map_or_else(|| self.shown().find_map(cost_to), cost_to)
            .filter(|cost| cost.is_positive());
        let entry = |(&window, &limit): (&BudgetWindow, &Amount)| {
            let dearest_run = || {
                world
                    .live_runs_on(name)
                    .filter_map(|run| run.spend.get(&budget.unit))
                    .max()
                    .copied()
            };
            let (used, reserved) = match window {
                BudgetWindow::Run => (dearest_run().unwrap_or_default(), Amount::ZERO),
                _ => (ledger.used(window, now), world.reserved(ledger)),
            };
            let headroom = (limit - used - reserved).max(Amount::ZERO);
            let frees_at = ledger.frees(window, Amount::from_millionths(1), now);
            let lasts = matches!(window, BudgetWindow::Day | BudgetWindow::Month);
            let fits_at = |cost: Amount| {
                if cost <= headroom {
                    Some(now)
                } else {
                    ledger.frees(window, used + reserved + cost - limit, now)
                }
            };
            BudgetEntry {
                name: name.into(),
                unit: Some(budget.unit.clone()),
                window: Some(window.to_string()),
                limit,
                used: Some(used),
                reserved,
                headroom: Some(headroom),
                frees_at,
                runs_out_at: ledger
                    .runs_out(headroom, now)
                    .filter(|at| lasts && Some(*at) < frees_at),
                agent: None,
                next_cost,
                buys: next_cost.and_then(|cost| headroom.fits(cost)),
                next_fits_at: next_cost.filter(|cost| *cost <= limit).and_then(fits_at),
            }
        };
        budget.limits.iter().map(entry).collect()
    }

    /// Spend over the days, by the agent and those that share a budget with it.
    pub(super) fn burn(&self, agent: &Agent) -> Vec<Burn> {
        let (today, budgets) = (self.world.today(), agent.spec.budgets());
        let units = agent
            .days
            .keys()
            .filter(|(kind, _)| *kind == TallyKind::Spend)
            .map(|(_, unit)| unit);
        let burn = |unit: &String| {
            let shared: BTreeSet<&str> = budgets
                .iter()
                .copied()
                .filter(|name| {
                    self.world
                        .config
                        .budgets
                        .get(*name)
                        .is_some_and(|it| it.unit == *unit)
                })
                .collect();
            let shares = |other: &&Agent| {
                other.name == agent.name
                    || (!shared.is_empty()
                        && other.spec.budgets().iter().any(|it| shared.contains(it)))
            };
            let mut burn = Burn {
                unit: unit.clone(),
                days: vec![Amount::ZERO; limits::CHART_DAYS],
                today_by_agent: Vec::new(),
            };
            for spender in self.shown().filter(shares) {
                let days = spender.series(TallyKind::Spend, unit, today);
                burn.today_by_agent.extend(
                    days.last()
                        .filter(|it| it.is_positive())
                        .map(|it| (spender.name.clone(), *it)),
                );
                for (sum, day) in burn.days.iter_mut().zip(days) {
                    *sum += day;
                }
            }
            burn.today_by_agent.sort_by_key(|(_, amount)| -*amount);
            burn
        };
        let mut burns: Vec<Burn> = units.map(burn).collect();
        burns.sort_by_key(|burn| burn.unit != "usd");
        burns
    }
}

impl Agent {
    pub(super) fn own_budget_entries(&self, now: Time) -> impl Iterator<Item = BudgetEntry> {
        self.own_budgets.values().map(move |row| {
            let BudgetUpdate {
                name,
                limit,
                used,
                unit,
                window,
                resets_at,
            } = row.budget.clone();
            // Once its window has passed, what the agent last said no longer holds.
            let used = used.filter(|_| row.lapses_at().is_none_or(|at| at > now));
            let headroom = used.map(|used| (limit - used).max(Amount::ZERO));
            let next_cost = self.next_own_cost(row).filter(|cost| cost.is_positive());
            BudgetEntry {
                name,
                unit,
                window,
                limit,
                used,
                headroom,
                frees_at: resets_at.filter(|at| *at > now),
                agent: Some(row.agent.clone()),
                next_cost,
                buys: headroom
                    .zip(next_cost)
                    .and_then(|(headroom, cost)| headroom.fits(cost)),
                ..BudgetEntry::default()
            }
        })
    }
}
