//! The config file: parsed, checked, and with every default resolved.

mod command;
mod raw;
mod resolve;
mod schedule;
mod source;
mod spec;
#[cfg(test)]
mod tests;
mod values;
mod watch;

use std::path::{Path, PathBuf};

pub use command::{Command, Placeholders};
pub use schedule::Schedule;
pub use source::ConfigError;
pub use spec::*;
pub use watch::{NOT_KEPT, storable};

use crate::model::{Environment, Problem, Zone};

/// What a config is read against.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub env: Environment,
    pub home: PathBuf,
    pub zone: Zone,
}

impl Context {
    pub fn of(env: Environment) -> Self {
        let named = |name: &str| name.trim_start_matches(':').parse().ok();
        let zone = env
            .get("TZ")
            .and_then(|name| named(name))
            .or_else(|| named(&iana_time_zone::get_timezone().ok()?));
        Self {
            home: env.get("HOME").map(PathBuf::from).unwrap_or_default(),
            zone: zone.unwrap_or_default(),
            env,
        }
    }
}

/// Reads the file at `path`. Without one, every default applies.
pub fn load(path: Option<&Path>, context: &Context) -> Result<Config, ConfigError> {
    let Some(path) = path else {
        return parse("", None, context);
    };
    let unreadable = |why: String| {
        ConfigError(Problem::from_text(format!(
            "cannot read {}: {why}",
            path.display()
        )))
    };
    let bytes = std::fs::read(path).map_err(|error| {
        unreadable(format!(
            "{error}\nhelp: check the path, or write a config with `dogwatch init`"
        ))
    })?;
    parse(
        &crate::text::decode(&bytes).map_err(|problem| unreadable(problem.what))?,
        Some(path),
        context,
    )
}

pub fn parse(text: &str, path: Option<&Path>, context: &Context) -> Result<Config, ConfigError> {
    let source = source::Source { text, path };
    let raw = toml::from_str(text).map_err(|error| source.syntax_error(&error))?;
    resolve::config(raw, path, context).map_err(|mistake| source.error(&mistake))
}

/// An error for a setting that only another module can check.
pub fn mistake_in(config: &Config, table: &str, key: &str, what: &str) -> ConfigError {
    let text = config
        .path
        .as_ref()
        .and_then(|path| crate::text::decode(&std::fs::read(path).ok()?).ok())
        .unwrap_or_default();
    let (what, help) = what.split_once("\nhelp: ").unwrap_or((what, "correct it"));
    source::Source {
        text: &text,
        path: config.path.as_deref(),
    }
    .error(
        &source::At::default()
            .key(table)
            .key(key)
            .mistake(what, help),
    )
}

/// The JSON Schema of the file.
pub fn schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<raw::File>()
        .to_value()
}
