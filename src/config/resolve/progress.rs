//! Resolves an agent's `progress`.

use std::path::Path;

use globset::{GlobBuilder, GlobSetBuilder};

use crate::config::file::tables::ProgressTable;
use crate::config::mistake::{Checked, KeyPath};
use crate::config::spec::progress::{Globs, ProgressFiles};
use crate::model::limits;

/// Resolves the setting of an agent that runs in `cwd`.
pub fn progress(table: &ProgressTable, cwd: &Path, at: &KeyPath) -> Checked<ProgressFiles> {
    Ok(ProgressFiles {
        task_file: None,
        count: globs(&table.count, cwd, &at.key("count"))?,
        ignore: globs(&table.ignore, cwd, &at.key("ignore"))?,
    })
}

fn globs(written: &Option<Vec<String>>, cwd: &Path, at: &KeyPath) -> Checked<Globs> {
    let written = written.clone().unwrap_or_default();
    if written.len() > limits::PROGRESS_GLOBS {
        let what = format!("it has more than {} globs", limits::PROGRESS_GLOBS);

        return Err(at.mistake(what, "name their folders instead"));
    }

    let not_a_glob = |error: globset::Error| {
        at.mistake(error.to_string(), "write it like \"src/**\" or \"*.md\"")
    };

    let mut set = GlobSetBuilder::new();
    for glob in &written {
        let itself = from_agents_folder(glob, cwd, at)?;
        let its_contents = format!("{itself}/**");

        for pattern in [itself, its_contents] {
            let compiled = GlobBuilder::new(&pattern).literal_separator(true).build();
            set.add(compiled.map_err(not_a_glob)?);
        }
    }

    Ok(Globs {
        written,
        compiled: set.build().map_err(not_a_glob)?,
    })
}

/// Reads a glob as .gitignore would: a bare name matches at any depth, and a path only where it says.
fn from_agents_folder(glob: &str, cwd: &Path, at: &KeyPath) -> Checked<String> {
    let glob = glob.trim();
    check_glob(glob, at)?;

    if glob.starts_with('/')
        && let Ok(inside) = Path::new(glob).strip_prefix(cwd)
    {
        return Ok(or_everything(&inside.to_string_lossy()));
    }

    let glob = glob.trim_end_matches('/');
    if glob != "." && !glob.contains('/') {
        return Ok(format!("**/{glob}"));
    }

    let steps = glob.split('/').filter(|step| !matches!(*step, "" | "."));
    Ok(or_everything(&steps.collect::<Vec<_>>().join("/")))
}

/// The agent's folder itself has an empty path.
fn or_everything(path: &str) -> String {
    if path.is_empty() { "**" } else { path }.to_owned()
}

/// Refuses what would match nothing, in silence.
fn check_glob(glob: &str, at: &KeyPath) -> Checked<()> {
    if glob.is_empty() || glob.len() > limits::NAME {
        let what = format!("a glob takes 1 to {} bytes", limits::NAME);

        return Err(at.mistake(what, "write it like \"src/**\" or \"*.md\""));
    }
    if glob.starts_with('!') {
        let help = "list it under `ignore`, which wins over `count`";

        return Err(at.mistake(format!("`{glob}` cannot be negated"), help));
    }
    if glob.starts_with("~/") || glob.split('/').any(|step| step == "..") {
        let what = format!("`{glob}` is not a path inside the agent's folder");

        return Err(at.mistake(what, "write it from the agent's `cwd`, like \"src/**\""));
    }
    if glob.contains('\\') {
        let what = format!("`{glob}` has a backslash");

        return Err(at.mistake(what, "write / between folders, and [*] for a literal *"));
    }

    Ok(())
}
