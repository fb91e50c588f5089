//! What a command tells the background supervisor that it starts, and what it hears back.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};

use serde::{Deserialize, Serialize};

use crate::model::Problem;

/// The first argument of a background supervisor. Its role, its folder and any config follow.
pub const SUBCOMMAND: &str = "__supervisor";

/// What a supervisor is started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It starts the configured agents.
    Up,
    /// It starts nothing until it is asked to.
    Bare,
    /// It starts the demo's agents. It ends when its stdin closes, and removes its state folder.
    Throwaway,
}

impl Role {
    const ALL: [Self; 3] = [Self::Up, Self::Bare, Self::Throwaway];

    pub fn as_argument(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Bare => "bare",
            Self::Throwaway => "throwaway",
        }
    }

    pub fn from_argument(argument: &OsStr) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|role| role.as_argument() == argument)
    }
}

/// How a supervisor's start went. It is the only line on a background supervisor's stdout.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartReport {
    /// It holds the folder, and its socket takes connections.
    Ready,
    /// Another supervisor holds the folder.
    Taken,
    /// Its config or its environment is wrong.
    BadUsage(Problem),
    Failed(Problem),
}

impl StartReport {
    pub fn write_to(&self, mut pipe: impl Write) -> io::Result<()> {
        writeln!(pipe, "{}", serde_json::to_string(self)?)
    }

    /// Waits for a report. It is `None` if the supervisor died without making one.
    pub fn read_from(pipe: impl Read) -> Option<Self> {
        let mut line = String::new();
        BufReader::new(pipe).read_line(&mut line).ok()?;

        serde_json::from_str(&line).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_arrives_whole_whatever_it_says() {
        let problem = Problem::new("ready\ntaken").with_help("look again");
        let report = StartReport::Failed(problem);

        let mut pipe = Vec::new();
        report.write_to(&mut pipe).unwrap();

        assert_eq!(StartReport::read_from(pipe.as_slice()), Some(report));
    }

    #[test]
    fn a_supervisor_that_died_makes_no_report() {
        assert_eq!(StartReport::read_from(io::empty()), None);
        assert_eq!(StartReport::read_from(&b"{\"failed\":\"cut o"[..]), None);
    }
}
