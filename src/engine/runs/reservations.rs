//! What open runs have reserved in each budget, and not yet reported as spent.

use std::collections::BTreeMap;

use crate::model::{Amount, RunRow};

/// The sums over the runs that have been added, and not removed. A row is removed before it changes.
#[derive(Default)]
pub struct Reservations {
    /// By budget and unit.
    unspent: BTreeMap<(String, String), Amount>,
}

impl Reservations {
    pub fn of(&self, budget: &str, unit: &str) -> Amount {
        let key = (budget.to_owned(), unit.to_owned());

        self.unspent.get(&key).copied().unwrap_or_default()
    }

    pub(super) fn add(&mut self, run: &RunRow) {
        for (key, amount) in unspent_of(run) {
            *self.unspent.entry(key).or_default() += amount;
        }
    }

    pub(super) fn remove(&mut self, run: &RunRow) {
        for (key, amount) in unspent_of(run) {
            let left = self.unspent.remove(&key).unwrap_or_default() - amount;

            if left.is_positive() {
                self.unspent.insert(key, left);
            }
        }
    }
}

/// What a run still holds, by budget and unit.
fn unspent_of(run: &RunRow) -> BTreeMap<(String, String), Amount> {
    let mut unspent = BTreeMap::new();
    if run.ended_at.is_some() {
        return unspent;
    }

    for (unit, reserved) in &run.reserved {
        let spent = run.spend.get(unit).copied().unwrap_or_default();

        for budget in &run.budgets {
            let key = (budget.clone(), unit.clone());
            unspent.insert(key, (*reserved - spent).max(Amount::ZERO));
        }
    }

    unspent
}
