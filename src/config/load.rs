//! Reads a config file.

use std::fs::File;
use std::io;
use std::path::Path;

use tracing::debug;

use super::context::Context;
use super::file::tables::ConfigFile;
use super::mistake::KeyPath;
use super::resolve;
use super::source::{ConfigError, ConfigSource};
use super::spec::config::Config;
use crate::model::{Problem, limits};
use crate::{os, text};

/// Where a process finds its own descriptors.
const OWN_DESCRIPTORS: [&str; 3] = ["/dev/stdin", "/dev/fd", "/proc"];

/// Reads the file at `path`. Without one, every default applies.
pub fn load(path: Option<&Path>, context: &Context) -> Result<Config, ConfigError> {
    let Some(path) = path else {
        return parse("", None, context);
    };

    let text = read_text(path)?;
    let config = parse(&text, Some(path), context)?;
    debug!(path = %path.display(), agents = config.agents.len(), "config read");

    Ok(config)
}

/// Parses and checks a config's text. Relative paths in it start from the folder of `path`.
pub fn parse(text: &str, path: Option<&Path>, context: &Context) -> Result<Config, ConfigError> {
    let source = ConfigSource::new(text, path);
    let file: ConfigFile = toml::from_str(text).map_err(|error| source.syntax_error(&error))?;

    resolve::config(&file, path, context).map_err(|mistake| source.error(mistake))
}

/// Returns the error for a setting that only another module can check, pointing at its line.
pub fn mistake_in(config: &Config, table: &str, key: &str, problem: Problem) -> ConfigError {
    let path = config.path.as_deref();
    // If the file has gone since it was loaded, the error only lacks its line.
    let text = path.and_then(|path| read_text(path).ok());
    let text = text.unwrap_or_default();

    let help = problem.help.unwrap_or_else(|| "correct it".to_owned());
    let at = KeyPath::top().key(table).key(key);

    ConfigSource::new(&text, path).error(at.mistake(problem.what, help))
}

fn read_text(path: &Path) -> Result<String, ConfigError> {
    let text = match read_bytes(path) {
        Ok(bytes) => text::decode(&bytes),
        Err(error) => Err(Problem::new(error.to_string())
            .with_help("check the path, or write a config with `dogwatch init`")),
    };

    text.map_err(|problem| ConfigError(problem.within(format!("cannot read {}", path.display()))))
}

/// The only pipe that is read is one that the caller has handed over, as with `--config <(…)`.
fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if OWN_DESCRIPTORS.iter().any(|place| path.starts_with(place)) {
        os::read_at_most(File::open(path)?, limits::CONFIG_FILE)
    } else {
        os::read_regular(path, limits::CONFIG_FILE)
    }
}
