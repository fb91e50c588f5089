//! Resolves `[checks]`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::schedule::period;
use super::scope::Scope;
use super::settings::settings;
use crate::config::file::ordered::{Ordered, entries};
use crate::config::file::tables::{CheckTable, SettingsTable};
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::agent::AgentSpec;
use crate::config::spec::check::Check;
use crate::config::spec::settings::Settings;
use crate::config::spec::task::Task;
use crate::model::{AgentName, Span};

const DEFAULT_TIMEOUT: Span = Span::seconds(10);
const DEFAULT_PERIOD: Span = Span::minutes(1);

/// Resolves every check, by name. Each may bear on one of the `agents`.
pub fn checks(
    tables: &Option<Ordered<CheckTable>>,
    agents: &[Arc<AgentSpec>],
    scope: &Scope,
    at: &KeyPath,
) -> Checked<BTreeMap<String, Check>> {
    let mut checks = BTreeMap::new();
    for (name, table) in entries(tables) {
        checks.insert(name.clone(), check(table, agents, scope, &at.key(name))?);
    }

    Ok(checks)
}

fn check(
    table: &CheckTable,
    agents: &[Arc<AgentSpec>],
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Check> {
    let agent = match &table.agent {
        Some(name) => Some(known_agent(name, agents, &at.key("agent"))?),
        None => None,
    };

    let program = scope.command_or_url(&table.command, &table.url, &table.headers, at)?;
    let settings = settings_of_check(table, scope, at)?;
    let every = table.every.value().unwrap_or(DEFAULT_PERIOD);

    Ok(Check {
        task: Task::new(program, settings),
        every: period(every, &at.key("every"))?,
        agent,
        heal: scope.command(&table.heal),
    })
}

fn known_agent(name: &str, agents: &[Arc<AgentSpec>], at: &KeyPath) -> Checked<AgentName> {
    if let Some(agent) = agents.iter().find(|agent| agent.name == name) {
        return Ok(agent.name.clone());
    }

    Err(at.unknown_name(
        "agent",
        name,
        agents.iter().map(|agent| agent.name.as_str()),
        "add it under [agents], even as an empty table",
    ))
}

/// Resolves the three settings that a check shares with agents.
fn settings_of_check(table: &CheckTable, scope: &Scope, at: &KeyPath) -> Checked<Settings> {
    let own = SettingsTable {
        cwd: table.cwd.clone(),
        env: table.env.clone(),
        timeout: table.timeout.clone(),
        ..SettingsTable::default()
    };
    let defaults = Settings {
        timeout: Some(DEFAULT_TIMEOUT),
        ..scope.default_settings()
    };

    settings(&own, defaults, scope, at)
}
