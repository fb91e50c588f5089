//! Looks for a missing path in the other folders that a config names.

use std::path::Path;

use crate::config::Config;

/// Returns the first folder of the config, other than `cwd`, that has this relative path.
pub fn found_elsewhere(path: &Path, cwd: &Path, config: &Config) -> Option<String> {
    if !path.is_relative() {
        return None;
    }

    let mut folders = folders_of(config).into_iter();
    let found = folders.find(|folder| *folder != cwd && folder.join(path).exists())?;

    Some(found.display().to_string())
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
