//! What each budget has been charged, by window.

use super::*;

/// Charges this close together are kept as one, at the later time.
const GRAIN_SECONDS: i64 = 10;

impl LedgerRow {
    fn charges_in_hour(&self, now: Time) -> impl Iterator<Item = &Charge> {
        self.recent
            .iter()
            .filter(move |Charge { at, .. }| *at + HOUR > now)
    }

    pub fn used(&self, window: BudgetWindow, now: Time) -> Amount {
        match window {
            BudgetWindow::Hour => self
                .charges_in_hour(now)
                .map(|Charge { amount, .. }| *amount)
                .sum(),
            BudgetWindow::Day if now < self.day_ends => self.day,
            BudgetWindow::Month if now < self.month_ends => self.month,
            _ => Amount::ZERO,
        }
    }

    /// When at least `amount` of what is used will have dropped out of the window.
    pub fn frees(&self, window: BudgetWindow, amount: Amount, now: Time) -> Option<Time> {
        let mut freed = Amount::ZERO;
        let mut frees_enough = |charge: Amount| {
            freed += charge;
            freed >= amount
        };
        match window {
            _ if self.used(window, now) < amount => None,
            BudgetWindow::Hour => self
                .charges_in_hour(now)
                .find(|charge| frees_enough(charge.amount))
                .map(|Charge { at, .. }| *at + HOUR),
            BudgetWindow::Day => Some(self.day_ends),
            BudgetWindow::Month => Some(self.month_ends),
            BudgetWindow::Run => None,
        }
    }

    /// When `headroom` will be gone at the rate of the last hour.
    pub fn runs_out(&self, headroom: Amount, now: Time) -> Option<Time> {
        let Charge { at: first, .. } = self
            .charges_in_hour(now)
            .next()
            .filter(|_| headroom.is_positive())?;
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
        match self
            .recent
            .binary_search_by_key(&grain(at), |known| grain(known.at))
        {
            Ok(place) => {
                self.recent[place] = Charge {
                    at: self.recent[place].at.max(at),
                    amount: self.recent[place].amount + amount,
                }
            }
            Err(place) => self.recent.insert(place, Charge { at, amount }),
        }
        self.recent
            .retain(|Charge { at, amount }| *at + HOUR > now && amount.is_positive());
    }
}

impl World {
    pub fn charge(&mut self, budgets: &[String], unit: &str, amount: Amount, at: Time) {
        for name in budgets {
            if self
                .ledgers
                .get(name)
                .is_some_and(|ledger| ledger.unit == unit)
                && let Some(ledger) = self.ledgers.edit(name)
            {
                ledger.charge(amount, at, self.now, &self.config.calendar);

                let sharers = self
                    .config
                    .agents
                    .iter()
                    .filter(|spec| spec.all_settings().any(|it| it.budgets.contains(name)));
                self.touched
                    .extend(sharers.map(|spec| spec.name.as_str().into()));
            }
        }
    }

    pub fn shift_ledgers(&mut self, by: Span) {
        for name in self.ledgers.keys().cloned().collect::<Vec<_>>() {
            let Some(ledger) = self.ledgers.edit(&name) else {
                continue;
            };
            for at in ledger
                .recent
                .iter_mut()
                .map(|Charge { at, .. }| at)
                .chain([&mut ledger.day_ends, &mut ledger.month_ends])
            {
                *at += by;
            }
        }
    }
}

impl Engine {
    /// A budget that is new in the config starts from what its agents have already spent.
    pub fn open_ledgers(&mut self) {
        let (config, now) = (self.world.config.clone(), self.world.now);
        for (name, budget) in &config.budgets {
            if self
                .world
                .ledgers
                .get(name)
                .is_some_and(|ledger| ledger.unit == budget.unit)
            {
                continue;
            }
            let members = self
                .agents
                .values()
                .filter(|agent| agent.spec.budgets().contains(&name.as_str()));
            let days: Vec<_> = members
                .filter_map(|it| it.days.get(&(TallyKind::Spend, budget.unit.clone())))
                .collect();
            let since = |first| {
                days.iter()
                    .flat_map(|days| days.range(first..))
                    .map(|(_, amount)| *amount)
                    .sum()
            };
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
