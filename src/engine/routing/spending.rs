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
    /// A declared `cost`.
    Config,
}

/// What an expense is charged to.
#[derive(Clone)]
pub struct Account {
    pub budgets: Vec<String>,
    pub run: Option<RunId>,
    /// When the budgets count it as spent.
    pub charged_at: Time,
}

/// Books an expense. One that no event reported is logged, so that a replay can book it too.
pub fn book(
    agent: &mut Agent,
    expense: Expense,
    account: &Account,
    budgets: &mut Budgets,
    runs: &mut Runs,
    out: &mut Outbox,
) {
    let Expense {
        unit,
        amount,
        at,
        known_by,
    } = expense;

    if known_by == KnownBy::Config {
        let charged = Fact::Charged {
            amount,
            unit: unit.to_owned(),
            estimated: false,
        };
        out.fact(agent.name(), charged);
    }

    agent.record_spend(unit, amount, at, out);
    budgets.charge(&account.budgets, unit, amount, account.charged_at, out);

    if let Some(run) = account.run {
        runs.add_spend(run, unit, amount);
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
