//! Resolves a work loop's `scanners` and `actions`.

use std::collections::BTreeMap;

use super::filter::filter;
use super::scope::Scope;
use super::settings::settings;
use super::task::task;
use crate::config::command::Command;
use crate::config::file::ordered::entries;
use crate::config::file::tables::{AgentTable, ScannerTable, SettingsTable, TaskTable};
use crate::config::mistake::{Checked, KeyPath};
use crate::config::placeholders::placeholder_run_as_code;
use crate::config::spec::agent::Kind;
use crate::config::spec::settings::Settings;
use crate::config::spec::task::{Program, Task};
use crate::model::{REPORT, Span, Spend};

/// The time limit of an action, unless it or its agent has one.
const ACTION_TIMEOUT: Span = Span::hours(1);

/// Resolves the scanners and actions of the agent `at`, which inherit its settings.
pub fn work_loop(
    agent: &AgentTable,
    agent_settings: &Settings,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Kind> {
    let mut scanners = BTreeMap::new();
    for (name, table) in entries(&agent.scanners) {
        let at = at.key("scanners").key(name);

        scanners.insert(name.clone(), scanner(table, agent_settings, scope, &at)?);
    }

    let mut actions = BTreeMap::new();
    for (name, table) in entries(&agent.actions) {
        let at = at.key("actions").key(name);
        refuse_built_in_name(name, &at)?;

        let table = with_gates_of(agent, table.clone());
        actions.insert(name.clone(), action(&table, agent_settings, scope, &at)?);
    }

    Ok(Kind::Loop { scanners, actions })
}

fn scanner(
    table: &ScannerTable,
    agent_settings: &Settings,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Task> {
    let Some(command) = scope.command(&table.command) else {
        return Err(at.mistake(
            "it has no `command`",
            "set the command that prints its findings",
        ));
    };

    // A quiet tick costs nothing, so the agent's `cost` is its actions' alone.
    let inherited = Settings {
        cost: Spend::new(),
        ..agent_settings.for_helper()
    };
    let settings = settings(&SettingsTable::from(table), inherited, scope, at)?;

    Ok(Task {
        filter: filter(table.jq.as_deref(), at)?,
        ..Task::new(Program::Command(command), settings)
    })
}

fn action(
    table: &TaskTable,
    agent_settings: &Settings,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Task> {
    let inherited = Settings {
        timeout: Some(agent_settings.timeout.unwrap_or(ACTION_TIMEOUT)),
        ..agent_settings.clone()
    };
    let settings = settings(&SettingsTable::from(table), inherited, scope, at)?;
    let task = task(table, settings, scope, at)?;

    if let Program::Command(command) = &task.program {
        refuse_placeholder_in_code(command, &at.key("command"))?;
    }
    if let Some(before) = &task.before {
        refuse_placeholder_in_code(before, &at.key("before"))?;
    }
    if let Some(after) = &task.after {
        refuse_placeholder_in_code(after, &at.key("after"))?;
    }

    Ok(task)
}

/// Gives an action each gate of its agent that it does not set itself, and likewise `moves`.
fn with_gates_of(agent: &AgentTable, action: TaskTable) -> TaskTable {
    TaskTable {
        approve: action.approve.or(agent.approve),
        before: action.before.or(agent.before.clone()),
        after: action.after.or(agent.after.clone()),
        moves: action.moves.or(agent.moves.clone()),
        ..action
    }
}

fn refuse_built_in_name(name: &str, at: &KeyPath) -> Checked<()> {
    if name == REPORT {
        return Err(at.mistake(
            "`report` is built in: it lists a finding in the daily report",
            "give this action another name",
        ));
    }

    Ok(())
}

/// Refuses a command that would run a finding's text, which anyone may have written.
fn refuse_placeholder_in_code(command: &Command, at: &KeyPath) -> Checked<()> {
    let Some(placeholder) = placeholder_run_as_code(command) else {
        return Ok(());
    };

    Err(at.mistake(
        format!("{placeholder} would be run as code"),
        "pass it as an argument of its own in an array, or read \"$DOGWATCH_TARGET\" or $DOGWATCH_FINDING",
    ))
}
