//! Resolves an agent's `tasks`, `documents` and `log`.

use std::path::{Path, PathBuf};

use super::filter::filter;
use super::scope::Scope;
use crate::config::file::tables::AgentTable;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::files::{DocumentFormat, WatchedFiles};
use crate::filter::Filter;
use crate::model::limits;

/// Resolves the files of an agent that runs in `cwd`.
pub fn files(table: &AgentTable, cwd: &Path, scope: &Scope, at: &KeyPath) -> Checked<WatchedFiles> {
    let mut files = WatchedFiles::default();

    if let Some(log) = &table.log {
        files.log = Some(path(log, cwd, scope, &at.key("log"))?);
    }

    if let Some(tasks) = &table.tasks {
        let path = path(tasks, cwd, scope, &at.key("tasks"))?;
        files.add_document(path, DocumentFormat::Tasks);
    }

    for (index, document) in table.documents.iter().flatten().enumerate() {
        let at = at.key("documents").entry(index);

        if index == limits::DOCUMENTS_PER_AGENT {
            let what = format!("an agent has at most {index} documents");
            return Err(at.mistake(what, "give the rest to another agent"));
        }

        let written = document.file.as_deref().unwrap_or_default();
        let path = path(written, cwd, scope, &at.key("file"))?;
        let filter = filter(document.jq.as_deref(), &at)?.unwrap_or_else(Filter::identity);

        files.add_document(path, DocumentFormat::Json(filter));
    }

    Ok(files)
}

fn path(written: &str, cwd: &Path, scope: &Scope, at: &KeyPath) -> Checked<PathBuf> {
    if written.trim().is_empty() {
        return Err(at.mistake("it names no file", "give the file's path"));
    }

    Ok(scope.context.path(cwd, written))
}
