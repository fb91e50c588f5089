//! What is stored of budgets.

use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::event::BudgetUpdate;
use crate::model::ids::AgentName;

/// What has been charged to a configured budget.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LedgerRow {
    pub name: String,
    pub unit: String,
    /// The charges of the last hour, oldest first.
    pub recent: Vec<Charge>,
    /// The total for the day that lasts until `day_ends`.
    pub day: Amount,
    pub day_ends: Time,
    /// The total for the month that lasts until `month_ends`.
    pub month: Amount,
    pub month_ends: Time,
    /// All that has ever been charged.
    pub total: Amount,
}

/// An amount that was charged to a budget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charge {
    pub at: Time,
    pub amount: Amount,
}

/// A budget that an agent keeps itself.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnBudgetRow {
    pub agent: AgentName,
    /// Its name and window.
    pub id: String,
    pub budget: BudgetUpdate,
    pub updated_at: Time,
}
