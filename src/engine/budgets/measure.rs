//! Whether a task's spend can be known in a unit, so that a budget in that unit can hold it.

use crate::config::{Prices, Task};
use crate::model::{SpendGap, USD};
use crate::protocol::{self, SpendUnits};

/// A budget that counts a unit of which a task cannot tell.
pub struct Unmeasurable<'a> {
    pub budget: &'a str,
    pub unit: &'a str,
    pub lack: Lack,
}

/// What keeps spend from being measured.
pub enum Lack {
    /// Its protocol never reports the unit.
    Unit,
    /// Its work cannot be put in dollars.
    Dollars(SpendGap),
}

/// What a task lacks, if its spend in `unit` cannot be known.
///
/// Most agents name their model only once they run, so `seen` is what kept an earlier run's dollars
/// from being known.
pub fn lack_of(task: &Task, unit: &str, prices: &Prices, seen: Option<&SpendGap>) -> Option<Lack> {
    if task.settings.cost.contains_key(unit) {
        return None;
    }

    let protocol = protocol::spec(task.protocol);
    if unit != USD || !protocol.pays_a_model() {
        return if protocol.can_report(unit) {
            None
        } else {
            Some(Lack::Unit)
        };
    }

    if task.settings.price.is_some() {
        return None;
    }

    let gap = match protocol.spend {
        SpendUnits::AgentsChoice | SpendUnits::Nothing | SpendUnits::TokensAndDollars => None,
        SpendUnits::TokensAndMaybeDollars => seen.cloned(),
        SpendUnits::UnnamedTokens if task.program.model().is_none() => Some(SpendGap::UnnamedModel),
        SpendUnits::UnnamedTokens | SpendUnits::Tokens => {
            unpriced_model(task, prices).or(seen.cloned())
        }
    };

    gap.map(Lack::Dollars)
}

/// The gap that the task would leave, if its arguments name a model that has no price.
fn unpriced_model(task: &Task, prices: &Prices) -> Option<SpendGap> {
    let model = task.program.model()?;

    match prices.of(&model) {
        Some(_) => None,
        None => Some(SpendGap::UnpricedModel { model }),
    }
}
