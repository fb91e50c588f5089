//! What a config is read against: the environment, the home folder and the time zone.

use std::path::{Path, PathBuf};

use crate::model::{Environment, Zone};

/// The surroundings that give `${VAR}`, `~` and local times their meaning.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub env: Environment,
    pub home: PathBuf,
    pub zone: Zone,
}

/// A text with its variables filled in.
pub struct Expansion {
    pub text: String,
    /// The variables that it named and the environment lacks. Each became nothing.
    pub unset: Vec<String>,
}

impl Context {
    /// Takes the home folder and the zone from `env`. Without a usable `TZ` the zone is the system's.
    pub fn of(env: Environment) -> Self {
        let home = env.get("HOME").map(PathBuf::from).unwrap_or_default();
        let zone = env
            .get("TZ")
            .and_then(|name| zone_named(name))
            .or_else(system_zone)
            .unwrap_or_default();

        Self { env, home, zone }
    }

    /// Replaces each `${VAR}` with its value.
    pub(super) fn expand(&self, template: &str) -> Expansion {
        let mut text = String::new();
        let mut unset = Vec::new();
        let mut rest = template;

        while let Some((before, opened)) = rest.split_once("${")
            && let Some((name, after)) = opened.split_once('}')
        {
            text.push_str(before);
            match self.env.get(name) {
                Some(value) => text.push_str(value),
                None => unset.push(name.to_owned()),
            }
            rest = after;
        }
        text.push_str(rest);

        Expansion { text, unset }
    }

    /// Returns `path` as seen from the folder `base`, with a leading `~` standing for the home folder.
    pub(super) fn path(&self, base: &Path, path: &str) -> PathBuf {
        let joined = if path == "~" {
            self.home.clone()
        } else if let Some(in_home) = path.strip_prefix("~/") {
            self.home.join(in_home.trim_start_matches('/'))
        } else {
            base.join(path)
        };

        // This drops `.` and doubled slashes.
        joined.components().collect()
    }
}

/// Returns the zone of this name, which `TZ` may write with a colon before it.
fn zone_named(name: &str) -> Option<Zone> {
    name.trim_start_matches(':').parse().ok()
}

fn system_zone() -> Option<Zone> {
    let name = iana_time_zone::get_timezone().ok()?;

    zone_named(&name)
}
