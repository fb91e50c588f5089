//! Budgets: what is charged, what is reserved, and whether a run fits.

use std::sync::Arc;

use super::agent::Agent;
use super::world::World;
use super::{Engine, Mode};
use crate::config::{Budget, BudgetWindow};
use crate::model::*;

const HOUR: Span = Span::hours(1);
/// Charges this close together are kept as one, at the later time.
const GRAIN_SECONDS: i64 = 10;

/// What a run needs before it may start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Need {
    pub budgets: Vec<String>,
    pub cost: Spend,
}

impl Need {
    pub fn of(task: &crate::config::Task) -> Self {
        Self { budgets: task.settings.budgets.clone(), cost: task.settings.cost.clone() }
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

impl LedgerRow {
    fn charges_in_hour(&self, now: Time) -> impl Iterator<Item = &(Time, Amount)> {
        self.recent.iter().filter(move |(at, _)| *at + HOUR > now)
    }

    pub(super) fn used(&self, window: BudgetWindow, now: Time) -> Amount {
        match window {
            BudgetWindow::Hour => self.charges_in_hour(now).map(|(_, amount)| *amount).sum(),
            BudgetWindow::Day if now < self.day_ends => self.day,
            BudgetWindow::Month if now < self.month_ends => self.month,
            _ => Amount::ZERO,
        }
    }

    /// When at least `amount` of what is used will have dropped out of the window.
    pub(super) fn frees(&self, window: BudgetWindow, amount: Amount, now: Time) -> Option<Time> {
        let mut freed = Amount::ZERO;
        let mut frees_enough = |charge: Amount| {
            freed += charge;
            freed >= amount
        };
        match window {
            _ if self.used(window, now) < amount => None,
            BudgetWindow::Hour => {
                self.charges_in_hour(now).find(|(_, charge)| frees_enough(*charge)).map(|(at, _)| *at + HOUR)
            }
            BudgetWindow::Day => Some(self.day_ends),
            BudgetWindow::Month => Some(self.month_ends),
            BudgetWindow::Run => None,
        }
    }

    /// When `headroom` will be gone at the rate of the last hour.
    pub(super) fn runs_out(&self, headroom: Amount, now: Time) -> Option<Time> {
        let (first, _) = self.charges_in_hour(now).next().filter(|_| headroom.is_positive())?;
        let observed = (now - *first).max(Span::minutes(10)).num_seconds() as f64;
        let seconds = observed * headroom.to_f64() / self.used(BudgetWindow::Hour, now).to_f64();
        (seconds < 1e8).then(|| now + Span::seconds(seconds as i64))
    }

    fn charge(&mut self, amount: Amount, at: Time, now: Time, calendar: &Calendar) {
        if now >= self.day_ends {
            (self.day, self.day_ends) = (Amount::ZERO, calendar.end_of_day(now));
        }
        if now >= self.month_ends {
            (self.month, self.month_ends) = (Amount::ZERO, calendar.end_of_month(now));
        }
        if at == now || calendar.day_of(at) == calendar.day_of(now) {
            self.day += amount;
        }
        if at == now || calendar.first_of_month(at) == calendar.first_of_month(now) {
            self.month += amount;
        }
        let grain = |at: Time| at.timestamp().div_euclid(GRAIN_SECONDS);
        match self.recent.binary_search_by_key(&grain(at), |(known, _)| grain(*known)) {
            Ok(place) => self.recent[place] = (self.recent[place].0.max(at), self.recent[place].1 + amount),
            Err(place) => self.recent.insert(place, (at, amount)),
        }
        self.recent.retain(|(at, amount)| *at + HOUR > now && amount.is_positive());
    }
}

impl OwnBudgetRow {
    /// When its window has passed.
    pub(super) fn lapses_at(&self) -> Option<Time> {
        let length = match self.budget.window.as_deref().and_then(|window| window.parse().ok()) {
            Some(BudgetWindow::Hour) => Some(HOUR),
            Some(BudgetWindow::Day) => Some(Span::days(1)),
            Some(BudgetWindow::Month) => Some(Span::days(31)),
            Some(BudgetWindow::Run) | None => None,
        };
        self.budget.resets_at.or(length.map(|length| self.updated_at + length))
    }
}

fn amount_in(spend: &Spend, unit: &str) -> Amount {
    spend.get(unit).copied().unwrap_or_default()
}

impl World {
    fn budgets<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = (&'a Budget, &'a LedgerRow)> {
        names.iter().filter_map(|name| self.config.budgets.get(name).zip(self.ledgers.get(name)))
    }

    pub fn live_runs_on<'a>(&'a self, budget: &'a str) -> impl Iterator<Item = &'a RunRow> {
        self.runs
            .values()
            .filter(move |run| run.ended_at.is_none() && run.budgets.iter().any(|name| name == budget))
    }

    /// What live runs have reserved and not yet reported.
    pub fn reserved(&self, ledger: &LedgerRow) -> Amount {
        let unspent =
            |run: &RunRow| amount_in(&run.reserved, &ledger.unit) - amount_in(&run.spend, &ledger.unit);
        self.live_runs_on(&ledger.name).map(unspent).filter(|amount| amount.is_positive()).sum()
    }

    /// A limit that the cost alone exceeds.
    pub fn never_fits(&self, need: &Need) -> Option<Shortfall> {
        self.shortfalls(need, |_, _| None).find(Shortfall::is_forever)
    }

    /// The limit that keeps a run of `agent` waiting longest, if any does.
    pub fn shortfall(&self, agent: &str, need: &Need) -> Option<Shortfall> {
        let mine = self.claims.get(agent).map_or(Time::MAX_UTC, |claim| claim.since);
        let taken = |ledger: &LedgerRow, window: BudgetWindow| {
            let ahead = self.claims.iter().filter(|(other, claim)| (claim.since, &***other) < (mine, agent));
            let claimed = ahead.filter(|(_, claim)| claim.need.budgets.contains(&ledger.name));
            let claimed: Amount = claimed.map(|(_, claim)| amount_in(&claim.need.cost, &ledger.unit)).sum();
            (window != BudgetWindow::Run)
                .then(|| ledger.used(window, self.now) + self.reserved(ledger) + claimed)
        };
        self.shortfalls(need, taken).max_by_key(|it| (it.is_forever(), it.frees_at))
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
            let least = if need.cost.contains_key(&ledger.unit) { cost } else { Amount::from_millionths(1) };
            let lacking = taken(ledger, window).unwrap_or_default() + least - limit;
            (lacking.is_positive() && least.is_positive()).then(|| {
                let frees_at = ledger.frees(window, lacking, self.now);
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
        let in_dollars = self.budgets(budgets).filter(|(budget, _)| budget.unit == "usd");
        let headroom = |ledger: &LedgerRow, window: BudgetWindow, limit: Amount| match window {
            BudgetWindow::Run => limit,
            _ => limit - ledger.used(window, self.now) - self.reserved(ledger),
        };
        in_dollars
            .flat_map(|(budget, ledger)| {
                budget.limits.iter().map(move |(window, limit)| headroom(ledger, *window, *limit))
            })
            .min()
    }

    pub fn claim(&mut self, agent: &Arc<str>, need: &Need) {
        let since = self.claims.get(agent).map_or(self.now, |claim| claim.since);
        self.claims.insert(agent.clone(), Claim { since, need: need.clone() });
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

    pub fn charge(&mut self, budgets: &[String], unit: &str, amount: Amount, at: Time) {
        for name in budgets {
            if self.ledgers.get(name).is_some_and(|ledger| ledger.unit == unit) {
                if let Some(it) = self.ledgers.edit(name) {
                    it.charge(amount, at, self.now, &self.config.calendar);
                }
                let sharers = self
                    .config
                    .agents
                    .iter()
                    .filter(|spec| spec.all_settings().any(|it| it.budgets.contains(name)));
                self.touched.extend(sharers.map(|spec| spec.name.as_str().into()));
            }
        }
    }

    fn has_overspent(&self, run: &RunRow, unit: &str) -> bool {
        self.budgets(&run.budgets).filter(|(budget, _)| budget.unit == unit).any(|(budget, ledger)| {
            let used = |window| {
                if window == BudgetWindow::Run {
                    amount_in(&run.spend, unit)
                } else {
                    ledger.used(window, self.now)
                }
            };
            budget.limits.iter().any(|(window, limit)| used(*window) > *limit)
        })
    }

    pub fn shift_ledgers(&mut self, by: Span) {
        for name in self.ledgers.keys().cloned().collect::<Vec<_>>() {
            let Some(ledger) = self.ledgers.edit(&name) else { continue };
            for at in ledger
                .recent
                .iter_mut()
                .map(|(at, _)| at)
                .chain([&mut ledger.day_ends, &mut ledger.month_ends])
            {
                *at += by;
            }
        }
    }
}

impl Engine {
    /// A budget that is new in the config starts from what its agents have already spent.
    pub(super) fn open_ledgers(&mut self) {
        let (config, now) = (self.world.config.clone(), self.world.now);
        for (name, budget) in &config.budgets {
            if self.world.ledgers.get(name).is_some_and(|ledger| ledger.unit == budget.unit) {
                continue;
            }
            let members = self.agents.values().filter(|agent| agent.spec.budgets().contains(&name.as_str()));
            let days: Vec<_> =
                members.filter_map(|it| it.days.get(&(TallyKind::Spend, budget.unit.clone()))).collect();
            let since =
                |first| days.iter().flat_map(|days| days.range(first..)).map(|(_, amount)| *amount).sum();
            let calendar = &config.calendar;
            let ledger = LedgerRow {
                name: name.clone(),
                unit: budget.unit.clone(),
                recent: Vec::new(),
                day: since(calendar.day_of(now)),
                day_ends: calendar.end_of_day(now),
                month: since(calendar.first_of_month(now)),
                month_ends: calendar.end_of_month(now),
            };
            self.world.ledgers.insert(name.clone(), ledger);
        }
    }
}

impl Agent {
    pub fn spent(
        &mut self,
        spent: &Spent,
        at: Time,
        process: Option<ProcessId>,
        world: &mut World,
    ) -> Result<(), String> {
        let units = || self.days.keys().filter(|(kind, _)| *kind == TallyKind::Spend);
        if units().count() >= limits::UNITS_PER_AGENT && !units().any(|(_, unit)| *unit == spent.unit) {
            return Err(format!(
                "spend in `{}` was dropped: an agent has at most {} units",
                spent.unit,
                limits::UNITS_PER_AGENT
            ));
        }
        self.exerted(at, world);
        self.book(&spent.unit, spent.amount, at, process, world);
        let protocol = process.and_then(|id| world.processes.get(&id)).map(|process| process.protocol);
        let reports_dollars = protocol.is_some_and(|it| it != Protocol::Native && it.reports("usd"));
        if let Some(price) = self
            .settings_now()
            .price
            .filter(|_| spent.unit == "tokens" && !reports_dollars && world.mode == Mode::Live)
        {
            // Tokens of no stated kind are priced as input.
            let unsplit = Tokens { input: spent.amount.to_f64() as u64, ..Tokens::default() };
            self.charge_unreported("usd", price.of(spent.tokens.unwrap_or(unsplit)), at, process, world);
        }
        Ok(())
    }

    pub fn charge_unreported(
        &mut self,
        unit: &str,
        amount: Amount,
        at: Time,
        process: Option<ProcessId>,
        world: &mut World,
    ) {
        self.fact(Fact::Charged { amount, unit: unit.into() }, world);
        self.book(unit, amount, at, process, world);
    }

    /// Adds spend to the day, the run and the budgets, and ends a run that has gone past a limit.
    pub fn book(
        &mut self,
        unit: &str,
        amount: Amount,
        at: Time,
        source: Option<ProcessId>,
        world: &mut World,
    ) {
        self.tally(TallyKind::Spend, unit, amount, at, world);
        *self.signs().effort.spend.entry(unit.into()).or_default() += amount;
        // A process pays for what it reports, even under another agent's name.
        let payer = source.or(self.process).and_then(|id| Some((id, world.processes.get(&id)?)));
        let budgets = payer.map_or(&self.spec.settings, |(_, process)| &process.settings).budgets.clone();
        let (payer, paying_run) = payer.map_or((None, None), |(id, process)| (Some(id), process.first_run));
        let run = if payer == self.process { self.run.as_ref().map(|run| run.id) } else { paying_run };
        world.charge(&budgets, unit, amount, at);
        let Some(row) = run.and_then(|run| world.runs.edit(&run)) else { return };
        *row.spend.entry(unit.into()).or_default() += amount;
        let is_over =
            run.and_then(|run| world.runs.get(&run)).is_some_and(|row| world.has_overspent(row, unit));
        if let Some(id) =
            payer.filter(|id| is_over && world.processes.get(id).is_some_and(|process| process.is_running()))
        {
            world.end_process(id, EndedBy::Budget);
        }
    }

    /// A reservation is charged where nothing was reported; after a crash, also where less was.
    pub fn charge_reservation(&mut self, crashed: bool, world: &mut World) {
        let Some(row) = self.run.as_ref().and_then(|run| world.runs.get(&run.id)).cloned() else { return };
        for (unit, reserved) in
            row.reserved.iter().filter(|(unit, _)| crashed || !row.spend.contains_key(*unit))
        {
            let amount = *reserved - amount_in(&row.spend, unit);
            if amount.is_positive() {
                self.charge_for(&row.budgets, unit, amount, world);
                if let Some(row) = world.runs.edit(&row.id) {
                    row.spend.insert(unit.clone(), *reserved);
                }
            }
        }
    }

    /// Charges a declared cost, which no event reported.
    pub fn charge_for(&mut self, budgets: &[String], unit: &str, amount: Amount, world: &mut World) {
        self.fact(Fact::Charged { amount, unit: unit.into() }, world);
        self.tally(TallyKind::Spend, unit, amount, world.now, world);
        *self.signs().effort.spend.entry(unit.into()).or_default() += amount;
        world.charge(budgets, unit, amount, world.now);
    }

    pub fn is_out_of_budget(&self, world: &World) -> bool {
        let need = Need { budgets: self.settings_now().budgets.clone(), cost: Spend::new() };
        world.shortfall(&self.name, &need).is_some()
    }

    /// Those that, by its last word, have no room for what comes next.
    pub fn spent_own_budgets(&self) -> impl Iterator<Item = &OwnBudgetRow> {
        self.own_budgets.values().filter(|row| {
            let next = self.next_own_cost(row).unwrap_or(Amount::from_millionths(1));
            next <= row.budget.limit && row.budget.used.is_some_and(|used| used + next > row.budget.limit)
        })
    }

    pub fn own_budget(&mut self, update: BudgetUpdate, at: Time) -> Result<(), String> {
        let id = format!("{}/{}", update.name, update.window.as_deref().unwrap_or_default());
        let known = self.own_budgets.get(&id).map(|row| row.budget.clone());
        if known.is_none() && self.own_budgets.len() >= limits::BUDGETS_PER_AGENT {
            return Err(format!(
                "budget `{}` was dropped: an agent keeps at most {}",
                update.name,
                limits::BUDGETS_PER_AGENT
            ));
        }
        if known.as_ref().is_none_or(|known| known.limit != update.limit) {
            self.summary.invalidate();
        }
        let budget = BudgetUpdate { unit: update.unit.or(known.and_then(|known| known.unit)), ..update };
        self.own_budgets
            .insert(id.clone(), OwnBudgetRow { agent: self.name.to_string(), id, budget, updated_at: at });
        Ok(())
    }
}
