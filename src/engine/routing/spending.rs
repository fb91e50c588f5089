//! Spend goes to three owners: the agent's day, its run, and its budgets.

use crate::engine::agent::Agent;
use crate::engine::budgets::Budgets;
use crate::engine::outbox::Outbox;
use crate::engine::runs::Runs;
use crate::model::{Amount, Fact, RunId, Time};

/// An amount that was spent at some time.
#[derive(Clone, Copy)]
pub struct Expense<'a> {
    pub unit: &'a str,
    pub amount: Amount,
    pub at: Time,
}

/// What an expense is charged to.
pub struct Account {
    pub budgets: Vec<String>,
    pub run: Option<RunId>,
    /// When the budgets count it as spent.
    pub charged_at: Time,
}

/// Where a run stands after an expense.
#[derive(Debug, PartialEq)]
pub enum Balance {
    WithinLimits,
    Overspent,
}

/// Books an expense.
pub fn book(
    agent: &mut Agent,
    expense: Expense,
    account: &Account,
    budgets: &mut Budgets,
    runs: &mut Runs,
    out: &mut Outbox,
) -> Balance {
    let Expense { unit, amount, at } = expense;

    agent.record_spend(unit, amount, at, out);
    budgets.charge(&account.budgets, unit, amount, account.charged_at, out);

    let run = account.run.and_then(|id| runs.add_spend(id, unit, amount));
    if run.is_some_and(|run| budgets.is_overspent(run, unit, out.now())) {
        Balance::Overspent
    } else {
        Balance::WithinLimits
    }
}

/// Logs an expense that no event reported, so that a replay can book it too.
pub fn log_unreported(agent: &Agent, expense: Expense, out: &mut Outbox) {
    let fact = Fact::Charged {
        amount: expense.amount,
        unit: expense.unit.to_owned(),
    };

    out.fact(agent.name(), fact);
}
