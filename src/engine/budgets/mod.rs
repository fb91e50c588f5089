//! Budgets: what is reserved, who is in line, and whether a run fits.

mod ledger;
mod own;
mod spending;

use super::agent::Agent;
use super::world::World;
use super::{Engine, Mode};
use crate::config::{Budget, BudgetWindow};
use crate::model::*;

const HOUR: Span = Span::hours(1);

/// What a run needs before it may start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Need {
    pub budgets: Vec<String>,
    pub cost: Spend,
}

impl Need {
    pub fn of(task: &crate::config::Task) -> Self {
        Self {
            budgets: task.settings.budgets.clone(),
            cost: task.settings.cost.clone(),
        }
    }
}

/// An agent's place in the line for a budget. Later comers must leave room for it, so that cheap runs never
/// starve a costly one.
pub struct Claim {
    since: Time,
    need: Need,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shortfall {
    pub budget: String,
    pub unit: String,
    pub window: BudgetWindow,
    pub limit: Amount,
    pub cost: Amount,
    /// When there will be room, unless that waits on other runs.
    pub frees_at: Option<Time>,
}

impl Shortfall {
    pub fn is_forever(&self) -> bool {
        self.cost > self.limit || !self.limit.is_positive()
    }

    pub fn per_window(&self) -> &'static str {
        match self.window {
            BudgetWindow::Hour => "an hour",
            BudgetWindow::Day => "a day",
            BudgetWindow::Month => "a month",
            BudgetWindow::Run => "a run",
        }
    }
}

fn amount_in(spend: &Spend, unit: &str) -> Amount {
    spend.get(unit).copied().unwrap_or_default()
}

impl World {
    fn budgets<'a>(
        &'a self,
        names: &'a [String],
    ) -> impl Iterator<Item = (&'a Budget, &'a LedgerRow)> {
        names
            .iter()
            .filter_map(|name| self.config.budgets.get(name).zip(self.ledgers.get(name)))
    }

    pub fn live_runs_on<'a>(&'a self, budget: &'a str) -> impl Iterator<Item = &'a RunRow> {
        self.runs.values().filter(move |run| {
            run.ended_at.is_none() && run.budgets.iter().any(|name| name == budget)
        })
    }

    /// What live runs have reserved and not yet reported.
    pub fn reserved(&self, ledger: &LedgerRow) -> Amount {
        let unspent = |run: &RunRow| {
            amount_in(&run.reserved, &ledger.unit) - amount_in(&run.spend, &ledger.unit)
        };
        self.live_runs_on(&ledger.name)
            .map(unspent)
            .filter(|amount| amount.is_positive())
            .sum()
    }

    /// A limit that the cost alone exceeds.
    pub fn never_fits(&self, need: &Need) -> Option<Shortfall> {
        self.shortfalls(need, |_, _| None)
            .find(Shortfall::is_forever)
    }

    /// The limit that keeps a run of `agent` waiting longest, if any does.
    pub fn shortfall(&self, agent: &str, need: &Need) -> Option<Shortfall> {
        let mine = self
            .claims
            .get(agent)
            .map_or(Time::MAX_UTC, |claim| claim.since);
        let taken = |ledger: &LedgerRow, window: BudgetWindow| {
            let ahead = self
                .claims
                .iter()
                .filter(|(other, claim)| (claim.since, &***other) < (mine, agent));
            let claimed = ahead.filter(|(_, claim)| claim.need.budgets.contains(&ledger.name));
            let claimed: Amount = claimed
                .map(|(_, claim)| amount_in(&claim.need.cost, &ledger.unit))
                .sum();
            (window != BudgetWindow::Run)
                .then(|| ledger.used(window, self.now) + self.reserved(ledger) + claimed)
        };
        self.shortfalls(need, taken)
            .max_by_key(|it| (it.is_forever(), it.frees_at))
    }

    fn shortfalls<'a>(
        &'a self,
        need: &'a Need,
        taken: impl Fn(&LedgerRow, BudgetWindow) -> Option<Amount> + 'a,
    ) -> impl Iterator<Item = Shortfall> + 'a {
        let windows = self
            .budgets(&need.budgets)
            .flat_map(|(budget, ledger)| budget.limits.iter().map(move |it| (ledger, it)));
        windows.filter_map(move |(ledger, (&window, &limit))| {
            let cost = amount_in(&need.cost, &ledger.unit);
            // A run of unknown cost needs only that something is left.
            let least = if need.cost.contains_key(&ledger.unit) {
                cost
            } else {
                Amount::from_millionths(1)
            };
            let lacking = taken(ledger, window).unwrap_or_default() + least - limit;
            (lacking.is_positive() && least.is_positive()).then(|| {
                // Behind others in line, the most that can be said is when all that is used will have freed.
                let used = ledger.used(window, self.now);
                let frees_at = ledger.frees(
                    window,
                    if used.is_positive() {
                        lacking.min(used)
                    } else {
                        lacking
                    },
                    self.now,
                );
                Shortfall {
                    budget: ledger.name.clone(),
                    unit: ledger.unit.clone(),
                    window,
                    limit,
                    cost,
                    frees_at,
                }
            })
        })
    }

    /// The most that a run could spend, for an agent that takes a limit of its own.
    pub fn dollars_left(&self, budgets: &[String]) -> Option<Amount> {
        let in_dollars = self
            .budgets(budgets)
            .filter(|(budget, _)| budget.unit == "usd");
        let headroom = |ledger: &LedgerRow, window: BudgetWindow, limit: Amount| match window {
            BudgetWindow::Run => limit,
            _ => limit - ledger.used(window, self.now) - self.reserved(ledger),
        };
        in_dollars
            .flat_map(|(budget, ledger)| {
                budget
                    .limits
                    .iter()
                    .map(move |(window, limit)| headroom(ledger, *window, *limit))
            })
            .min()
    }

    pub fn claim(&mut self, agent: &AgentName, need: &Need) {
        let since = self.claims.get(agent).map_or(self.now, |claim| claim.since);
        self.claims.insert(
            agent.clone(),
            Claim {
                since,
                need: need.clone(),
            },
        );
    }

    pub fn claimed(&self, agent: &str) -> Option<&Need> {
        self.claims.get(agent).map(|claim| &claim.need)
    }

    pub fn drop_claim(&mut self, agent: &str) {
        if self.claims.remove(agent).is_some() {
            self.wake_claimants();
        }
    }

    pub fn wake_claimants(&mut self) {
        self.touched.extend(self.claims.keys().cloned());
    }
}
