//! Resolves one table of `[agents]`.

use super::files::files;
use super::kind::kind;
use super::metric::metrics;
use super::progress::progress;
use super::schedule::schedule;
use super::scope::Scope;
use super::session::{continuity, reserve};
use super::settings::{refuse_zero, settings};
use crate::config::file::tables::{AgentTable, SettingsTable};
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::AgentSpec;

pub fn agent(name: &str, table: &AgentTable, scope: &Scope, at: &KeyPath) -> Checked<AgentSpec> {
    if let Err(problem) = AgentSpec::check_name(name) {
        return Err(at.mistake(problem.what, "rename the agent"));
    }

    let defaults = scope.default_settings();
    let settings = settings(&SettingsTable::from(table), defaults, scope, at)?;
    let kind = kind(table, &settings, scope, at)?;
    let schedule = schedule(table, at)?;
    let continuity = continuity(table, &kind, at)?;

    let max_runs = table.max_runs.value();
    if let Some(count) = max_runs {
        refuse_zero(count, &at.key("max_runs"))?;
    }

    let metrics = metrics(&table.metrics, &settings.cwd, scope, &at.key("metrics"))?;

    let progress_table = table.progress.clone().unwrap_or_default();
    let progress = progress(&progress_table, &settings.cwd, &at.key("progress"))?;

    let files = files(table, &settings.cwd, scope, at)?;

    let mut pins = Vec::new();
    for pin in table.pin.iter().flatten() {
        pins.push(scope.context.path(&settings.cwd, pin));
    }

    Ok(AgentSpec {
        name: name.into(),
        kind,
        settings,
        schedule,
        until: scope.command(&table.until),
        max_runs,
        pins,
        metrics,
        progress,
        files,
        conversation: false,
        continuity,
        reserve: reserve(table, at)?,
        budget: None,
    })
}
