//! Resolves `[budgets]`.

use std::collections::BTreeMap;

use crate::config::file::ordered::{Ordered, entries};
use crate::config::file::tables::BudgetTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::budget::{Budget, BudgetWindow, DEFAULT_UNIT};
use crate::model::{Amount, lenient};

/// Resolves every budget, by name.
pub fn budgets(
    tables: &Option<Ordered<BudgetTable>>,
    at: &KeyPath,
) -> Checked<BTreeMap<String, Budget>> {
    let mut budgets = BTreeMap::new();
    for (name, table) in entries(tables) {
        budgets.insert(name.clone(), budget(table, &at.key(name))?);
    }

    Ok(budgets)
}

fn budget(table: &BudgetTable, at: &KeyPath) -> Checked<Budget> {
    let mut limits = BTreeMap::new();
    for &window in BudgetWindow::ALL {
        if let Some(limit) = limit_for(window, table) {
            limits.insert(window, limit);
        }
    }

    if limits.is_empty() {
        return Err(at.mistake(
            "the budget has no limit",
            "set per_hour, per_day, per_month or per_run",
        ));
    }

    let unit = table.unit.as_deref().unwrap_or(DEFAULT_UNIT);
    if unit.trim().is_empty() {
        return Err(at
            .key("unit")
            .mistake("it is empty", "write usd, tokens or a word of your own"));
    }

    Ok(Budget {
        unit: lenient::unit(unit.to_owned()),
        limits,
    })
}

fn limit_for(window: BudgetWindow, table: &BudgetTable) -> Option<Amount> {
    match window {
        BudgetWindow::Hour => table.per_hour.value(),
        BudgetWindow::Day => table.per_day.value(),
        BudgetWindow::Month => table.per_month.value(),
        BudgetWindow::Run => table.per_run.value(),
        // Only `run --budget` has one.
        BudgetWindow::Total => None,
    }
}
