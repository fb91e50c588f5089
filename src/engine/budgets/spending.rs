//! An agent's spend: booked to its day, run and budgets, whether reported, priced or declared.

use super::*;

impl World {
    fn has_overspent(&self, run: &RunRow, unit: &str) -> bool {
        self.budgets(&run.budgets)
            .filter(|(budget, _)| budget.unit == unit)
            .any(|(budget, ledger)| {
                let used = |window| {
                    if window == BudgetWindow::Run {
                        amount_in(&run.spend, unit)
                    } else {
                        ledger.used(window, self.now)
                    }
                };
                budget
                    .limits
                    .iter()
                    .any(|(window, limit)| used(*window) > *limit)
            })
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
        let units = || {
            self.days
                .keys()
                .filter(|(kind, _)| *kind == TallyKind::Spend)
        };
        if units().count() >= limits::UNITS_PER_AGENT
            && !units().any(|(_, unit)| *unit == spent.unit)
        {
            return Err(format!(
                "spend in `{}` was dropped: an agent has at most {} units",
                spent.unit,
                limits::UNITS_PER_AGENT
            ));
        }
        self.exerted(at, world);
        self.book(&spent.unit, spent.amount, at, process, world);
        let protocol = process
            .and_then(|id| world.processes.get(&id))
            .map(|process| process.protocol);
        let reports_dollars =
            protocol.is_some_and(|it| it != Protocol::Native && it.reports("usd"));
        if let Some(price) = self
            .settings_now()
            .price
            .filter(|_| spent.unit == "tokens" && !reports_dollars && world.mode == Mode::Live)
        {
            // Tokens of no stated kind are priced as input.
            let unsplit = Tokens {
                input: spent.amount.to_f64() as u64,
                ..Tokens::default()
            };
            self.charge_unreported(
                "usd",
                price.of(spent.tokens.unwrap_or(unsplit)),
                at,
                process,
                world,
            );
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
        self.fact(
            Fact::Charged {
                amount,
                unit: unit.into(),
            },
            world,
        );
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
        self.count_spend(unit, amount, at, world);
        // A process pays for what it reports, even under another agent's name.
        let payer = source
            .or(self.process)
            .and_then(|id| Some((id, world.processes.get(&id)?)));
        let budgets = payer
            .map_or(&self.spec.settings, |(_, process)| &process.settings)
            .budgets
            .clone();
        let (payer, paying_run) =
            payer.map_or((None, None), |(id, process)| (Some(id), process.first_run));
        let run = if payer == self.process {
            self.run.as_ref().map(|run| run.id)
        } else {
            paying_run
        };
        // Our own child has spent it just now, whatever its clock says.
        world.charge(
            &budgets,
            unit,
            amount,
            if source.is_some() { world.now } else { at },
        );
        let Some(row) = run.and_then(|run| world.runs.edit(&run)) else {
            return;
        };
        *row.spend.entry(unit.into()).or_default() += amount;
        let is_over = run
            .and_then(|run| world.runs.get(&run))
            .is_some_and(|row| world.has_overspent(row, unit));
        if let Some(id) = payer.filter(|id| {
            is_over
                && world
                    .processes
                    .get(id)
                    .is_some_and(|process| process.is_running())
        }) {
            world.end_process(id, EndedBy::Budget);
        }
    }

    fn count_spend(&mut self, unit: &str, amount: Amount, at: Time, world: &mut World) {
        self.tally(TallyKind::Spend, unit, amount, at, world);
        *self.signs().effort.spend.entry(unit.into()).or_default() += amount;
    }

    /// A reservation is charged where nothing was reported; after a crash, also where less was.
    pub fn charge_reservation(&mut self, crashed: bool, world: &mut World) {
        let Some(row) = self
            .run
            .as_ref()
            .and_then(|run| world.runs.get(&run.id))
            .cloned()
        else {
            return;
        };
        for (unit, reserved) in row
            .reserved
            .iter()
            .filter(|(unit, _)| crashed || !row.spend.contains_key(*unit))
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
    pub fn charge_for(
        &mut self,
        budgets: &[String],
        unit: &str,
        amount: Amount,
        world: &mut World,
    ) {
        self.fact(
            Fact::Charged {
                amount,
                unit: unit.into(),
            },
            world,
        );
        self.count_spend(unit, amount, world.now, world);
        world.charge(budgets, unit, amount, world.now);
    }

    pub fn is_out_of_budget(&self, world: &World) -> bool {
        let need = Need {
            budgets: self.settings_now().budgets.clone(),
            cost: Spend::new(),
        };
        world.shortfall(&self.name, &need).is_some()
    }
}
