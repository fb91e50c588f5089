//! Spend goes to three owners: the agent's day, its run, and its budgets.

use crate::engine::agent::Agent;
use crate::engine::budgets::Budgets;
use crate::engine::outbox::Outbox;
use crate::engine::runs::Runs;
use crate::model::{Amount, Fact, RunId, Spend, Time};

/// An amount that was spent at some time.
#[derive(Clone, Copy)]
pub struct Expense<'a> {
    pub unit: &'a str,
    pub amount: Amount,
    pub at: Time,
    pub known_by: KnownBy,
}

/// How we know of an expense.
#[derive(Clone, Copy, PartialEq)]
pub enum KnownBy {
    /// An event or a fact that is in the log.
    Log,
    /// A declared `cost` or `price`.
    Config,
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

/// Books an expense. One that no event reported is logged, so that a replay can book it too.
pub fn book(
    agent: &mut Agent,
    expense: Expense,
    account: &Account,
    budgets: &mut Budgets,
    runs: &mut Runs,
    out: &mut Outbox,
) -> Balance {
    let Expense {
        unit,
        amount,
        at,
        known_by,
    } = expense;

    if known_by == KnownBy::Config {
        let unit = unit.to_owned();
        out.fact(agent.name(), Fact::Charged { amount, unit });
    }

    agent.record_spend(unit, amount, at, out);
    budgets.charge(&account.budgets, unit, amount, account.charged_at, out);

    let run = account.run.and_then(|id| runs.add_spend(id, unit, amount));
    if run.is_some_and(|run| budgets.is_overspent(run, unit, out.now())) {
        Balance::Overspent
    } else {
        Balance::WithinLimits
    }
}

/// Books a cost that the config declares and that no event reported, in each of its units.
///
/// It ends no process, since it is charged before one starts or after its run is over.
pub fn book_declared(
    agent: &mut Agent,
    cost: &Spend,
    account: &Account,
    budgets: &mut Budgets,
    runs: &mut Runs,
    out: &mut Outbox,
) {
    for (unit, &amount) in cost {
        let expense = Expense {
            unit,
            amount,
            at: account.charged_at,
            known_by: KnownBy::Config,
        };

        book(agent, expense, account, budgets, runs, out);
    }
}
