//! How a fleet spells what belongs to one host: `host/agent`, and `host/7` for a pause.

use std::fmt::Display;

use crate::model::Problem;

/// A name in the fleet, taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FleetName<'a> {
    pub host: &'a str,
    /// What the host itself calls it.
    pub local: &'a str,
}

impl<'a> FleetName<'a> {
    /// Splits a name at its first slash. A host's name has none, and an agent's may.
    pub fn parse(name: &'a str) -> Result<Self, Problem> {
        let Some((host, local)) = name.split_once('/') else {
            let help = format!("in a fleet, write it like HOST/{name}");
            return Err(Problem::new(format!("`{name}` names no host")).with_help(help));
        };

        Ok(Self { host, local })
    }
}

/// Returns the fleet's name for what `host` calls `local`.
pub fn qualified(host: &str, local: impl Display) -> String {
    format!("{host}/{local}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_slash_ends_the_host() {
        let name = FleetName::parse("a/team/coder").unwrap();

        assert_eq!(name.host, "a");
        assert_eq!(name.local, "team/coder");
    }

    #[test]
    fn a_name_without_a_host_is_told_how_to_write_one() {
        assert_eq!(
            FleetName::parse("7").unwrap_err().to_string(),
            "`7` names no host\nhelp: in a fleet, write it like HOST/7"
        );
    }
}
