//! Resolves what an agent or an action runs.

use std::path::Path;

use super::filter::source_filter;
use super::scope::{HTTP_SCHEMES, Scope};
use crate::config::command::Command;
use crate::config::file::tables::TaskTable;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::settings::Settings;
use crate::config::spec::task::{Program, Prompt, Task};
use crate::model::Protocol;
use crate::protocol;

/// Resolves the keys that say what to run. Its `settings` have been resolved already.
pub fn task(table: &TaskTable, settings: Settings, scope: &Scope, at: &KeyPath) -> Checked<Task> {
    let protocol = table.protocol.unwrap_or_default();
    let prompt = prompt(table, &settings.cwd, scope, at)?;

    let program = if protocol::spec(protocol).is_reached_by_url() {
        remote_program(table, protocol, scope, at)?
    } else {
        local_program(table, protocol, scope, at)?
    };

    if program.needs_prompt() && prompt.is_none() {
        return Err(at.mistake(
            format!("{protocol} would have nothing to do"),
            "set `prompt` or `prompt_file`",
        ));
    }

    Ok(Task {
        program,
        protocol,
        filter: source_filter(table.jq.as_deref(), protocol, at)?,
        prompt,
        settings,
        moves: table.moves.clone(),
        approve: table.approve.unwrap_or(false),
        before: scope.command(&table.before),
        after: scope.command(&table.after),
    })
}

fn prompt(table: &TaskTable, cwd: &Path, scope: &Scope, at: &KeyPath) -> Checked<Option<Prompt>> {
    match (&table.prompt, &table.prompt_file) {
        (None, None) => Ok(None),
        (Some(text), None) => Ok(Some(Prompt::Text(text.clone()))),
        (None, Some(file)) => Ok(Some(Prompt::File(scope.context.path(cwd, file)))),
        (Some(_), Some(_)) => Err(at
            .key("prompt_file")
            .mistake("`prompt` is set too", "keep one of them")),
    }
}

/// Resolves the program of a protocol that is reached by URL.
fn remote_program(
    table: &TaskTable,
    protocol: Protocol,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Program> {
    let (Some(url), None) = (&table.url, &table.command) else {
        return Err(at.mistake(
            format!("{protocol} is reached by `url` alone"),
            "set url and prompt",
        ));
    };

    let endpoint = scope.endpoint(url, &table.headers, HTTP_SCHEMES, at)?;
    Ok(Program::Http(endpoint))
}

/// Resolves the program of a protocol that is spoken by a process.
fn local_program(
    table: &TaskTable,
    protocol: Protocol,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<Program> {
    if table.url.is_some() {
        return Err(at.key("url").mistake(
            "only ag-ui takes a `url` here",
            "remove it, or set protocol = \"ag-ui\"",
        ));
    }

    let args = table.args.clone().unwrap_or_default();

    match scope.command(&table.command) {
        Some(Command::Argv(mut argv)) => {
            argv.extend(args);
            Ok(Program::Command(Command::Argv(argv)))
        }
        Some(line @ Command::Shell(_)) if args.is_empty() => Ok(Program::Command(line)),
        Some(Command::Shell(_)) => Err(at.key("args").mistake(
            "a shell line takes no `args`",
            "write `command` as an array",
        )),
        None if protocol::spec(protocol).stock_command().is_some() => Ok(Program::Stock(args)),
        None => Err(at.mistake(
            "it has no `command`",
            "set one, or a protocol that brings its own, such as \"claude\"",
        )),
    }
}
