//! What a run asks of the budgets, and why it may not get it.

use crate::config::{BudgetWindow, Settings};
use crate::model::{Amount, Spend, Time};

/// The least that can be spent.
pub const LEAST_AMOUNT: Amount = Amount::from_millionths(1);

/// What a run needs before it may start.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub budgets: Vec<String>,
    pub cost: Spend,
}

impl Need {
    /// The budgets and the cost that the settings declare.
    pub fn declared(settings: &Settings) -> Self {
        Self {
            budgets: settings.budgets.clone(),
            cost: settings.cost.clone(),
        }
    }

    /// Only that something is left in each of the settings' budgets.
    pub fn any_room(settings: &Settings) -> Self {
        Self {
            budgets: settings.budgets.clone(),
            cost: Spend::new(),
        }
    }

    /// The cost in this unit. An unknown one is zero.
    pub fn cost_in(&self, unit: &str) -> Amount {
        self.cost.get(unit).copied().unwrap_or_default()
    }

    /// The room that it takes in this unit. A run of unknown cost needs only that something is left.
    pub fn least(&self, unit: &str) -> Amount {
        self.cost.get(unit).copied().unwrap_or(LEAST_AMOUNT)
    }
}

/// A limit that has no room for a run.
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
    /// Whether no wait will make room.
    pub fn is_forever(&self) -> bool {
        self.window == BudgetWindow::Total || self.cost > self.limit || !self.limit.is_positive()
    }

    /// Its window, to follow an amount: "an hour", "a day".
    pub fn per_window(&self) -> &'static str {
        match self.window {
            BudgetWindow::Hour => "an hour",
            BudgetWindow::Day => "a day",
            BudgetWindow::Month => "a month",
            BudgetWindow::Run => "a run",
            BudgetWindow::Total => "in all",
        }
    }
}
