//! Looks for a missing path in the other folders that a config names, and in those nearby.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Config;

/// How many levels above and below a folder count as near it.
const NEAR_LEVELS: usize = 2;
/// The most folders that are searched, and the most entries that are read of each.
const MOST_NEAR_FOLDERS: usize = 200;
const MOST_ENTRIES: usize = 500;
/// Folders of other people's files, in which nobody means to run.
const PASSED_OVER: [&str; 5] = ["node_modules", "venv", "target", "vendor", "__pycache__"];

/// Returns the first folder of the config, other than `cwd`, that has this relative path.
pub fn found_elsewhere(path: &Path, cwd: &Path, config: &Config) -> Option<String> {
    if !path.is_relative() {
        return None;
    }

    let mut folders = folders_of(config).into_iter();
    let found = folders.find(|folder| *folder != cwd && folder.join(path).exists())?;

    Some(found.display().to_string())
}

/// Returns the folders above `cwd` and below it. One beside it may be another project, with files of the same names.
pub fn folders_near(cwd: &Path) -> Vec<PathBuf> {
    let above = cwd.ancestors().skip(1).take(NEAR_LEVELS);
    let mut near: Vec<PathBuf> = above.map(Path::to_owned).collect();

    let children = subfolders(cwd);
    let grandchildren = children.iter().flat_map(|child| subfolders(child));

    let below = children.iter().cloned().chain(grandchildren);
    near.extend(below.take(MOST_NEAR_FOLDERS));

    near
}

/// Returns the folder that has this relative path, if exactly one does.
pub fn only_one_with(path: &Path, folders: &[PathBuf]) -> Option<String> {
    let mut having = folders.iter().filter(|folder| folder.join(path).exists());

    match (having.next(), having.next()) {
        (Some(folder), None) => Some(folder.display().to_string()),
        _ => None,
    }
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders = Vec::new();

    for entry in entries.take(MOST_ENTRIES) {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let is_passed_over = name.starts_with('.') || PASSED_OVER.contains(&&*name);

        if !is_passed_over && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            folders.push(entry.path());
        }
    }

    folders
}

/// Returns the folders of the agents, then those of the checks, then the config file's own.
fn folders_of(config: &Config) -> Vec<&Path> {
    let mut folders = Vec::new();

    for agent in &config.agents {
        folders.extend(agent.all_settings().map(|settings| settings.cwd.as_path()));
    }
    for check in config.checks.values() {
        folders.push(&check.task.settings.cwd);
    }
    if config.path.is_some() {
        folders.push(&config.folder);
    }

    folders
}
