//! The config's file: where it is, and loading it.

use std::io;
use std::path::{Path, PathBuf};

use crate::config::{self, Config, ConfigError, Context};
use crate::console::Keys;
use crate::model::Environment;

/// Where the config is, or would be.
#[derive(Clone)]
pub enum ConfigFile {
    /// The operator gave it, so it must exist.
    Named(PathBuf),
    /// It is in the usual place, and need not exist.
    Usual(PathBuf),
}

impl ConfigFile {
    pub fn named(path: &Path) -> io::Result<Self> {
        in_real_folder(path).map(Self::Named)
    }

    /// Returns the usual file in `folder`.
    pub fn usual(folder: &Path) -> io::Result<Self> {
        in_real_folder(&folder.join("dogwatch.toml")).map(Self::Usual)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Named(path) | Self::Usual(path) => path,
        }
    }

    pub fn is_named(&self) -> bool {
        matches!(self, Self::Named(_))
    }

    /// Returns the file to load, or `None` to run without one.
    pub fn to_load(&self) -> Option<PathBuf> {
        if self.is_named() || self.path().exists() {
            Some(self.path().to_owned())
        } else {
            None
        }
    }
}

/// Loads a config, or without a path the empty one, and checks its `[keys]` against the console's.
pub fn load_config(path: Option<&Path>, env: &Environment) -> Result<Config, ConfigError> {
    let config = config::load(path, &Context::of(env.clone()))?;

    if let Err(mistake) = Keys::remapped(&config.keys) {
        return Err(config::mistake_in(
            &config,
            "keys",
            &mistake.setting,
            mistake.problem,
        ));
    }

    Ok(config)
}

/// Returns one spelling for each file, by resolving its folder.
///
/// A link at the end is not followed, because a config's paths are relative to where it is seen.
fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;

    if let Some(folder) = path.parent()
        && let Some(name) = path.file_name()
        && let Ok(real_folder) = folder.canonicalize()
    {
        return Ok(real_folder.join(name));
    }

    Ok(path)
}
