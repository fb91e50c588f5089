//! A limit on spend.

use std::collections::BTreeMap;

use crate::model::{Amount, Cost, Spend, named};

/// The unit of a budget or a cost that names none.
pub const DEFAULT_UNIT: &str = "usd";

named! {
    /// The stretch over which a limit counts.
    BudgetWindow { Hour = "hour", Day = "day", Month = "month", Run = "run", Total = "total" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    pub unit: String,
    /// It has at least one.
    pub limits: BTreeMap<BudgetWindow, Amount>,
}

impl Budget {
    /// Returns the name of the budget that `run --budget` gives an agent.
    pub fn name_for_run(agent: &str) -> String {
        format!("run:{agent}")
    }

    /// Returns a budget of so many dollars, which never fills again.
    pub fn for_life(dollars: Amount) -> Self {
        Self {
            unit: DEFAULT_UNIT.to_owned(),
            limits: BTreeMap::from([(BudgetWindow::Total, dollars)]),
        }
    }

    /// Returns a cost by unit. A bare number takes the one unit that these budgets share, or dollars if there are none.
    /// If their units differ it could mean either, and the result is `None`.
    pub fn spend_of<'a>(cost: &Cost, budgets: impl Iterator<Item = &'a Self>) -> Option<Spend> {
        match cost {
            Cost::ByUnit(spend) => Some(spend.clone()),
            Cost::Bare(amount) => {
                let unit = shared_unit(budgets)?;

                Some(Spend::from([(unit.to_owned(), *amount)]))
            }
        }
    }
}

fn shared_unit<'a>(mut budgets: impl Iterator<Item = &'a Budget>) -> Option<&'a str> {
    let Some(first) = budgets.next() else {
        return Some(DEFAULT_UNIT);
    };

    if budgets.all(|other| other.unit == first.unit) {
        Some(&first.unit)
    } else {
        None
    }
}
