//! Resolves an agent's `metrics`.

use std::collections::BTreeMap;
use std::path::Path;

use super::scope::Scope;
use crate::config::file::ordered::{Ordered, entries};
use crate::config::file::tables::MetricTable;
use crate::config::file::values::KeyMeaning;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::metric::{Metric, MetricSource};

/// Resolves every metric of an agent that runs in `cwd`, by name.
pub fn metrics(
    tables: &Option<Ordered<MetricTable>>,
    cwd: &Path,
    scope: &Scope,
    at: &KeyPath,
) -> Checked<BTreeMap<String, Metric>> {
    let mut metrics = BTreeMap::new();

    for (name, table) in entries(tables) {
        let metric = Metric {
            source: source(table, cwd, scope, &at.key(name))?,
            goal: table.goal.value(),
            better: table.better,
        };
        metrics.insert(name.clone(), metric);
    }

    Ok(metrics)
}

fn source(table: &MetricTable, cwd: &Path, scope: &Scope, at: &KeyPath) -> Checked<MetricSource> {
    if let Some(pointer) = &table.pointer {
        check_pointer(pointer, &at.key("pointer"))?;
    }

    match (&table.file, &table.pointer, scope.command(&table.command)) {
        (Some(file), pointer, None) => Ok(MetricSource::File {
            path: scope.context.path(cwd, file),
            pointer: pointer.clone().unwrap_or_default(),
        }),
        (None, None, Some(command)) => Ok(MetricSource::Command(command)),
        (None, None, None) => Ok(MetricSource::Events),
        (Some(_), _, Some(_)) | (None, Some(_), _) => Err(at.mistake(
            "a metric has one source",
            "set `file` with `pointer`, or `command` alone",
        )),
    }
}

/// Refuses what is not a JSON Pointer. The empty one is the whole document.
fn check_pointer(pointer: &str, at: &KeyPath) -> Checked<()> {
    if pointer.is_empty() || pointer.starts_with('/') {
        return Ok(());
    }

    let with_slashes = pointer.replace('.', "/");
    let help = format!("begin it with a slash: \"/{with_slashes}\"");

    Err(at.mistake("not a JSON Pointer", help))
}
