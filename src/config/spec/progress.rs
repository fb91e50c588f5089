//! The operator's word on which files are an agent's work.

use std::path::{Path, PathBuf};

use globset::GlobSet;

/// An agent's `progress` setting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProgressFiles {
    pub count: Globs,
    pub ignore: Globs,
    /// Its task file, from the agent's folder. That is ignored too, unless `count` names it.
    pub task_file: Option<PathBuf>,
}

/// What the setting says of one file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    /// Any change to it is new work.
    Count,
    /// None is.
    Ignore,
}

impl ProgressFiles {
    /// Returns what it says of a path from the agent's folder. `ignore` wins.
    pub fn ruling(&self, path: &str) -> Option<Ruling> {
        if self.ignore.compiled.is_match(path) {
            Some(Ruling::Ignore)
        } else if self.count.compiled.is_match(path) {
            Some(Ruling::Count)
        } else if self.task_file.as_deref() == Some(Path::new(path)) {
            Some(Ruling::Ignore)
        } else {
            None
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Globs {
    pub written: Vec<String>,
    pub compiled: GlobSet,
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}
