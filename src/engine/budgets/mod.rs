//! The configured budgets: what has been charged, what is reserved, who is in line, and whether a
//! run fits.

mod askers;
mod calendar_window;
mod headroom;
mod ledger;
mod line;
mod measure;
mod need;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::RangeInclusive;

use chrono::NaiveDate;

use self::askers::{Askers, BudgetAsk};
use self::calendar_window::CalendarWindow;
pub use self::headroom::Headroom;
use self::line::{Line, LineTicket};
pub use self::measure::{Lack, Unmeasurable};
pub use self::need::{LEAST_AMOUNT, Need, Shortfall};
use super::jump::Jump;
use super::outbox::Outbox;
use super::runs::Runs;
use super::table::Table;
use crate::config::{AgentSpec, Budget, BudgetWindow, Config, Prices, Task};
use crate::model::{
    AgentName, Amount, Calendar, Changes, LedgerRow, RunRow, Span, SpendGap, Time, USD,
};

/// One limit of one budget.
struct Limit<'a> {
    ledger: &'a LedgerRow,
    window: BudgetWindow,
    amount: Amount,
}

/// The budgets of the config, each with a ledger in its own unit.
///
/// What a run has reserved is kept with the run, so it cannot outlast it.
pub struct Budgets {
    configured: BTreeMap<String, Budget>,
    /// Those of `run --budget`.
    of_runs: BTreeMap<String, Budget>,
    ledgers: Table<String, LedgerRow>,
    line: Line,
    askers: Askers,
    /// The budgets whose room may have changed since their askers were last woken.
    changed: BTreeSet<String>,
    prices: Prices,
    /// What kept each agent's last run from being held to its dollar budget.
    gaps: BTreeMap<AgentName, SpendGap>,
}

impl Budgets {
    pub fn load(stored: Vec<LedgerRow>) -> Self {
        let mut ledgers = Table::default();
        for row in stored {
            ledgers.load(row.name.clone(), row);
        }

        Self {
            configured: BTreeMap::new(),
            of_runs: BTreeMap::new(),
            ledgers,
            line: Line::default(),
            askers: Askers::default(),
            changed: BTreeSet::new(),
            prices: Prices::default(),
            gaps: BTreeMap::new(),
        }
    }

    /// Takes up a config. A budget that is new in it starts from what its agents have spent already:
    /// `spent_on` gives that for a budget's name, its unit and some days.
    pub fn configure(
        &mut self,
        config: &Config,
        spent_on: impl Fn(&str, &str, RangeInclusive<NaiveDate>) -> Amount,
        now: Time,
    ) {
        self.configured = config.budgets.clone();
        self.prices = config.prices.clone();
        self.gaps.clear();

        let calendar = &config.calendar;
        for (name, Budget { unit, .. }) in &config.budgets {
            if self.ledgers.get(name).is_some_and(|it| it.unit == *unit) {
                continue;
            }

            let ledger = LedgerRow {
                name: name.clone(),
                unit: unit.clone(),
                recent: Vec::new(),
                day: spent_on(name, unit, CalendarWindow::Day.days_until(now, calendar)),
                day_ends: calendar.end_of_day(now),
                month: spent_on(name, unit, CalendarWindow::Month.days_until(now, calendar)),
                month_ends: calendar.end_of_month(now),
                total: Amount::ZERO,
            };
            self.ledgers.insert(name.clone(), ledger);
        }
    }

    /// Takes up the budget for an agent's whole life, with whatever has been charged to it.
    pub fn open_for_run(&mut self, spec: &AgentSpec) {
        let Some(budget) = spec.budget.map(Budget::for_life) else {
            return;
        };
        let name = Budget::name_for_run(&spec.name);

        if !self.ledgers.contains(&name) {
            let ledger = LedgerRow {
                name: name.clone(),
                unit: budget.unit.clone(),
                ..LedgerRow::default()
            };

            self.ledgers.insert(name.clone(), ledger);
        }

        self.of_runs.insert(name, budget);
    }

    /// Drops that budget, and all that the agent has asked, since its life is over.
    pub fn close_for_run(&mut self, agent: &AgentName) {
        let name = Budget::name_for_run(agent);

        self.leave_line(agent);
        self.changed.extend(self.askers.replace(agent, Vec::new()));
        self.gaps.remove(agent);
        self.of_runs.remove(&name);

        // The ledger outlives a restart, even where the budget does not.
        if !self.configured.contains_key(&name) {
            self.ledgers.remove_all([name]);
        }
    }

    /// Whether nothing is left of the budget for the agent's whole life.
    pub fn is_used_up(&self, spec: &AgentSpec, runs: &Runs, now: Time) -> bool {
        let need = Need::any_room(&spec.settings);

        spec.budget.is_some() && self.shortfall(&spec.name, &need, runs, now).is_some()
    }

    /// The budget of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&Budget> {
        self.configured.get(name).or_else(|| self.of_runs.get(name))
    }

    /// The names of the config's budgets, and then of those of `run`.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.configured.keys().chain(self.of_runs.keys())
    }

    pub fn is_empty(&self) -> bool {
        self.names().next().is_none()
    }

    pub fn prices(&self) -> &Prices {
        &self.prices
    }

    /// A budget of the agent's task in whose unit its spend cannot be known.
    pub fn unmeasurable<'a>(&'a self, agent: &str, task: &'a Task) -> Option<Unmeasurable<'a>> {
        task.settings.budgets.iter().find_map(|budget| {
            let unit = self.get(budget)?.unit.as_str();
            let lack = measure::lack_of(task, unit, &self.prices, self.gaps.get(agent))?;

            Some(Unmeasurable { budget, unit, lack })
        })
    }

    /// A dollar budget that the run draws on, if no declared cost stands in for its dollars.
    pub fn unmet_in_dollars<'a>(&self, run: &'a RunRow) -> Option<&'a String> {
        if run.reserved.contains_key(USD) {
            return None;
        }

        let counts_dollars = |name: &&String| self.get(name).is_some_and(|it| it.unit == USD);
        run.budgets.iter().find(counts_dollars)
    }

    /// Keeps the run's agent from starting another, if a dollar budget could count none of this one.
    pub fn record_gap(&mut self, run: &RunRow) {
        let has_dollars = run.spend.get(USD).is_some_and(|it| it.is_positive());

        if let Some(gap) = &run.gap
            && !has_dollars
            && self.unmet_in_dollars(run).is_some()
        {
            self.gaps.insert(run.agent.clone(), gap.clone());
        }
    }

    /// Whether a dollar budget could count none of the agent's last run.
    pub fn has_gap(&self, agent: &str) -> bool {
        self.gaps.contains_key(agent)
    }

    /// Lets the agent try again, since its model may have changed.
    pub fn forget_gap(&mut self, agent: &str) {
        self.gaps.remove(agent);
    }

    /// A limit that the cost alone exceeds.
    pub fn never_fits(&self, need: &Need) -> Option<Shortfall> {
        self.limits(&need.budgets).find_map(|limit| {
            let least = need.least(&limit.ledger.unit);

            if least.is_positive() && least > limit.amount {
                Some(shortfall_of(&limit, need, None))
            } else {
                None
            }
        })
    }

    /// The limit that keeps a run of the agent waiting longest, if any does.
    pub fn shortfall(
        &self,
        agent: &AgentName,
        need: &Need,
        runs: &Runs,
        now: Time,
    ) -> Option<Shortfall> {
        let limits = self.limits(&need.budgets);
        let shortfalls = limits.filter_map(|limit| self.lack_in(&limit, agent, need, runs, now));

        shortfalls.max_by_key(|shortfall| (shortfall.is_forever(), shortfall.frees_at))
    }

    fn lack_in(
        &self,
        limit: &Limit,
        agent: &AgentName,
        need: &Need,
        runs: &Runs,
        now: Time,
    ) -> Option<Shortfall> {
        let ledger = limit.ledger;
        let least = need.least(&ledger.unit);

        let lacking = least - self.room_in(limit, self.line.ticket_of(agent), runs, now);
        if !lacking.is_positive() || !least.is_positive() {
            return None;
        }

        // Behind others in line, the most that can be said is when all that is used will have freed.
        let used = ledger::used(ledger, limit.window, now);
        let to_free = if used.is_positive() {
            lacking.min(used)
        } else {
            lacking
        };
        let frees_at = ledger::frees_at(ledger, limit.window, to_free, now);

        Some(shortfall_of(limit, need, frees_at))
    }

    /// What a limit has left for a run at this place in line. It may be less than nothing.
    fn room_in(&self, limit: &Limit, ticket: LineTicket, runs: &Runs, now: Time) -> Amount {
        if limit.window == BudgetWindow::Run {
            return limit.amount;
        }

        let used = ledger::used(limit.ledger, limit.window, now);
        let claimed = self.line.claimed_ahead_of(ticket, limit.ledger);

        limit.amount - used - ledger::reserved(limit.ledger, runs) - claimed
    }

    /// The same for a whole budget, if it has any limit.
    fn room(&self, budget: &str, ticket: LineTicket, runs: &Runs, now: Time) -> Option<Amount> {
        let limits = self.limits_of(budget);

        limits.map(|it| self.room_in(&it, ticket, runs, now)).min()
    }

    /// The most that a run could spend in dollars, if anything is left and a budget counts them.
    pub fn dollars_left(&self, budgets: &[String], runs: &Runs, now: Time) -> Option<Amount> {
        let left_of = |limit: Limit| {
            if limit.window == BudgetWindow::Run {
                return limit.amount;
            }

            let used = ledger::used(limit.ledger, limit.window, now);
            limit.amount - used - ledger::reserved(limit.ledger, runs)
        };

        let in_dollars = self.limits(budgets).filter(|it| it.ledger.unit == USD);
        let least_left = in_dollars.map(left_of).min();

        least_left.filter(|left| left.is_positive())
    }

    /// Whether any limit in this unit that bears on the run has been passed.
    pub fn is_overspent(&self, run: &RunRow, unit: &str, now: Time) -> bool {
        let mut in_unit = self
            .limits(&run.budgets)
            .filter(|it| it.ledger.unit == unit);

        in_unit.any(|limit| {
            let used = if limit.window == BudgetWindow::Run {
                run.spend.get(unit).copied().unwrap_or_default()
            } else {
                ledger::used(limit.ledger, limit.window, now)
            };

            used > limit.amount
        })
    }

    /// What is left in each window of a budget.
    pub fn headroom(&self, name: &str, runs: &Runs, now: Time) -> Vec<Headroom<'_>> {
        self.limits_of(name)
            .map(|limit| Headroom::new(limit.ledger, limit.window, limit.amount, runs, now))
            .collect()
    }

    /// Every limit of the named budgets.
    fn limits(&self, names: &[String]) -> impl Iterator<Item = Limit<'_>> {
        names.iter().flat_map(|name| self.limits_of(name))
    }

    /// The limits of one budget. There are none if the config has no such budget.
    fn limits_of(&self, name: &str) -> impl Iterator<Item = Limit<'_>> {
        let known = self.get(name).zip(self.ledgers.get(name));

        known.into_iter().flat_map(|(budget, ledger)| {
            budget.limits.iter().map(move |(&window, &amount)| Limit {
                ledger,
                window,
                amount,
            })
        })
    }

    /// Charges those of the named budgets that count this unit.
    pub fn charge(
        &mut self,
        names: &[String],
        unit: &str,
        amount: Amount,
        at: Time,
        out: &mut Outbox,
    ) {
        for name in names {
            if self.ledgers.get(name).is_none_or(|it| it.unit != unit) {
                continue;
            }

            // Until a window has a charge, those that wait cannot be told when it frees.
            if amount.is_positive() && self.has_empty_window(name, out.now()) {
                self.askers.wake_denied(name, out);
            }

            if let Some(ledger) = self.ledgers.edit(name) {
                ledger::charge(ledger, amount, at, out.now(), out.calendar());
            }

            self.changed.insert(name.clone());
        }
    }

    fn has_empty_window(&self, budget: &str, now: Time) -> bool {
        self.limits_of(budget).any(|limit| {
            let used = ledger::used(limit.ledger, limit.window, now);

            limit.window != BudgetWindow::Run && !used.is_positive()
        })
    }

    /// What the agent is waiting in line for.
    pub fn claim_of(&self, agent: &str) -> Option<&Need> {
        self.line.claim_of(agent)
    }

    /// Puts the agent in line. One that is in line keeps its place.
    pub fn join_line(&mut self, agent: &AgentName, need: &Need) {
        if let Some(earlier) = self.line.claim_of(agent) {
            if earlier == need {
                return;
            }

            self.changed.extend(earlier.budgets.iter().cloned());
        }

        self.line.join(agent, need);
    }

    pub fn leave_line(&mut self, agent: &str) {
        if let Some(need) = self.line.leave(agent) {
            self.changed.extend(need.budgets);
        }
    }

    /// Records that a run which drew on these budgets no longer holds its reservation.
    pub fn record_freed(&mut self, budgets: Vec<String>) {
        self.changed.extend(budgets);
    }

    /// Has the agent woken when there comes to be room for any of these needs, or ceases to be.
    pub fn watch_room(&mut self, agent: &AgentName, needs: &[Need], runs: &Runs, now: Time) {
        let ticket = self.line.ticket_of(agent);
        let mut asks = Vec::new();

        for need in needs {
            for budget in &need.budgets {
                if let Some(ledger) = self.ledgers.get(budget)
                    && let least = need.least(&ledger.unit)
                    && least.is_positive()
                    && let Some(room) = self.room(budget, ticket, runs, now)
                {
                    asks.push(BudgetAsk {
                        budget: budget.clone(),
                        ticket,
                        least,
                        has_room: least <= room,
                    });
                }
            }
        }

        self.changed.extend(self.askers.replace(agent, asks));
    }

    /// Wakes the agents for which a budget has come to have room, or ceased to.
    pub fn wake_affected(&mut self, runs: &Runs, out: &mut Outbox) {
        let now = out.now();

        for budget in mem::take(&mut self.changed) {
            let room_for = |ticket| self.room(&budget, ticket, runs, now).unwrap_or_default();

            self.askers.wake_changed(&budget, room_for, out);
        }
    }

    /// Moves every window with a clock that was set, so that no budget refills or locks.
    pub fn follow_clock(&mut self, jump: Jump) {
        for ledger in self.ledgers.edit_all() {
            ledger::follow_clock(ledger, jump);
        }
    }

    /// Takes back the fresh windows of a start at which the clock was ahead. `spent_on` is as for
    /// [`Budgets::configure`].
    pub fn take_up_windows_again(
        &mut self,
        jump: Jump,
        spent_on: impl Fn(&str, &str, RangeInclusive<NaiveDate>) -> Amount,
        calendar: &Calendar,
    ) {
        for (name, Budget { unit, .. }) in &self.configured {
            let Some(ledger) = self.ledgers.edit(name) else {
                continue;
            };

            for window in CalendarWindow::BOTH {
                window.take_up_again(ledger, jump, |days| spent_on(name, unit, days), calendar);
            }
        }
    }

    /// Brings in the windows that an earlier supervisor opened too far ahead. Its clock was at least
    /// this far `ahead` of ours.
    pub fn bound_windows(&mut self, ahead: Span, out: &Outbox) {
        for ledger in self.ledgers.edit_all() {
            ledger::bound(ledger, ahead, out.now(), out.calendar());
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.ledgers.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        self.ledgers
            .save(&mut changes.rows.ledgers, &mut changes.removed.ledgers);
    }
}

fn shortfall_of(limit: &Limit, need: &Need, frees_at: Option<Time>) -> Shortfall {
    Shortfall {
        budget: limit.ledger.name.clone(),
        unit: limit.ledger.unit.clone(),
        window: limit.window,
        limit: limit.amount,
        cost: need.cost_in(&limit.ledger.unit),
        frees_at,
    }
}
