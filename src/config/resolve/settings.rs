//! Resolves the settings that an agent passes on to its scanners and actions.

use super::price::price;
use super::scope::Scope;
use crate::config::file::ordered::entries;
use crate::config::file::tables::{PauseAfterTable, SettingsTable};
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath, did_you_mean};
use crate::config::spec::budget::Budget;
use crate::config::spec::settings::{PauseAfter, Settings};
use crate::model::{Cost, Spend, words};

/// Returns the `inherited` settings, with each that the table sets in its place. Its `env` adds to the inherited one.
pub fn settings(
    table: &SettingsTable,
    inherited: Settings,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Settings> {
    let mut settings = with_plain_keys(table, inherited);
    set_surroundings(&mut settings, table, scope);

    if let Some(own) = &table.price {
        settings.price = Some(price(own, &at.key("price"))?);
    }

    refuse_zero(settings.per_tick, &at.key("per_tick"))?;
    refuse_zero(settings.max_attempts, &at.key("max_attempts"))?;

    if let Some(names) = &table.budgets {
        settings.budgets = budget_names(names, scope, &at.key("budgets"))?;
    }
    if let Some(own) = table.cost.value() {
        settings.cost = cost(&own, &settings.budgets, scope, &at.key("cost"))?;
    }

    Ok(settings)
}

/// Refuses a count of runs that is zero.
pub fn refuse_zero(count: u32, at: &KeyPath) -> Checked<()> {
    if count == 0 {
        return Err(at.mistake("with 0 nothing would ever run", "use 1 or more"));
    }

    Ok(())
}

/// Applies the keys that need nothing looked up.
fn with_plain_keys(table: &SettingsTable, base: Settings) -> Settings {
    let pause_after = match &table.pause_after {
        Some(own) => pause_after(own, base.pause_after),
        None => base.pause_after,
    };

    Settings {
        timeout: table.timeout.value().or(base.timeout),
        linger: table.linger.value().unwrap_or(base.linger),
        grace: table.grace.value().unwrap_or(base.grace),
        max_frame: table.max_frame.value().map_or(base.max_frame, to_usize),
        max_output: table.max_output.value().or(base.max_output),
        max_tail: table.max_tail.value().map_or(base.max_tail, to_usize),
        restart: table.restart.unwrap_or(base.restart),

        pause_timeout: table.pause_timeout.value().or(base.pause_timeout),
        pause_after,

        per_tick: table.per_tick.value().unwrap_or(base.per_tick),
        cooldown: table.cooldown.value().unwrap_or(base.cooldown),
        backoff: table.backoff.value().unwrap_or(base.backoff),
        max_attempts: table.max_attempts.value().unwrap_or(base.max_attempts),
        idempotent: table.idempotent.unwrap_or(base.idempotent),

        spin_after: table.spin_after.value().unwrap_or(base.spin_after),
        silent_after: table.silent_after.value().unwrap_or(base.silent_after),
        expect_every: table.expect_every.value().or(base.expect_every),
        audit: table.audit.unwrap_or(base.audit),

        ..base
    }
}

/// Applies `cwd` and `env`. A `cwd` starts from the config's folder, never from the inherited one.
fn set_surroundings(settings: &mut Settings, table: &SettingsTable, scope: &Scope) {
    if let Some(cwd) = &table.cwd {
        settings.cwd = scope.context.path(scope.folder, cwd);
    }

    for (name, text) in entries(&table.env) {
        let expansion = scope.context.expand(&text.value());

        settings.env.insert(name.clone(), expansion.text);
        settings.unset.extend(expansion.unset);
    }
}

fn to_usize(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

fn pause_after(table: &PauseAfterTable, inherited: PauseAfter) -> PauseAfter {
    let failures = match table.failures.value() {
        None => inherited.failures,
        Some(0) => None,
        Some(count) => Some(count),
    };

    PauseAfter {
        failures,
        time: table.time.value().or(inherited.time),
        step_loop: table.r#loop.unwrap_or(inherited.step_loop),
    }
}

/// Returns the names sorted and without repeats, if each is a budget of the config.
fn budget_names(written: &[String], scope: &Scope, at: &KeyPath) -> Checked<Vec<String>> {
    let mut names = written.to_vec();
    names.sort();
    names.dedup();

    for name in &names {
        if !scope.budgets.contains_key(name) {
            let known = scope.budgets.keys().map(String::as_str);
            let help = format!("add a [budgets.{name}] table");
            return Err(at.unknown_name("budget", name, known, &help));
        }
    }

    Ok(names)
}

/// Returns a cost by unit, for something that draws on the budgets of these names.
fn cost(written: &Cost, budget_names: &[String], scope: &Scope, at: &KeyPath) -> Checked<Spend> {
    let drawn_on: Vec<&Budget> = budget_names
        .iter()
        .filter_map(|name| scope.budgets.get(name))
        .collect();

    let Some(spend) = Budget::spend_of(written, drawn_on.iter().copied()) else {
        return Err(at.mistake(
            "its budgets have different units",
            "name the unit: cost = { calls = 6 }",
        ));
    };

    refuse_misspelt_unit(&spend, &drawn_on, scope, at)?;
    Ok(spend)
}

/// Refuses a unit that no budget counts, if it looks like one that the cost leaves out.
/// Such a slip would leave that budget with nothing to count.
fn refuse_misspelt_unit(
    cost: &Spend,
    drawn_on: &[&Budget],
    scope: &Scope,
    at: &KeyPath,
) -> Checked<()> {
    let left_out: Vec<&str> = drawn_on
        .iter()
        .map(|budget| budget.unit.as_str())
        .filter(|unit| !cost.contains_key(*unit))
        .collect();

    for unit in cost.keys() {
        let is_counted = scope.budgets.values().any(|budget| budget.unit == *unit);

        if !is_counted && let Some(meant) = words::nearest(unit, left_out.iter().copied()) {
            return Err(at.mistake(format!("no budget counts `{unit}`"), did_you_mean(meant)));
        }
    }

    Ok(())
}
