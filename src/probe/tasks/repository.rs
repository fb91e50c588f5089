//! How a task file bears on a look at the repository around it.

use std::path::{Path, PathBuf};

use crate::config::{AgentSpec, Config, ProgressFiles};
use crate::probe::git::root_around;

/// Returns the folder whose changes are the agent's work, where `cwd` is that of its settings.
///
/// For an agent that is only watched and sets no `cwd`, that is the repository of its task file.
pub fn work_folder(cwd: &Path, spec: &AgentSpec, config: &Config) -> Option<PathBuf> {
    if spec.is_run_by_us() {
        return Some(cwd.to_owned());
    }

    let is_set = config.path.as_deref().and_then(Path::parent) != Some(cwd);
    if is_set && root_around(cwd).is_some() {
        return Some(cwd.to_owned());
    }

    root_around(spec.files.task_file()?.path.parent()?)
}

/// Returns the agent's `progress` setting, with its task file as seen from `folder`.
pub fn progress_files(spec: &AgentSpec, folder: &Path) -> ProgressFiles {
    ProgressFiles {
        task_file: task_file_from(folder, spec),
        ..spec.progress.clone()
    }
}

/// The file itself may be gone, or half-way through being replaced, so only its folder is resolved.
fn task_file_from(folder: &Path, spec: &AgentSpec) -> Option<PathBuf> {
    let path = &spec.files.task_file()?.path;
    let path = path.parent()?.canonicalize().ok()?.join(path.file_name()?);

    let relative = path.strip_prefix(folder.canonicalize().ok()?).ok()?;
    Some(relative.to_owned())
}
