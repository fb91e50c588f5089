//! Events on their way from `emit`. The spool holds the same JSON, so a later version must read it.

use serde::{Deserialize, Serialize};

use crate::model::AgentName;

/// Some lines from `emit`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emission {
    /// An emission that is sent again, because its reply was lost, has the same id and counts once.
    pub id: String,
    /// The agent of the lines that name none.
    pub agent: AgentName,
    pub lines: Vec<String>,
    pub skipped: Vec<UnsentLine>,
}

/// A line that could not be sent. In JSON it is a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct UnsentLine {
    pub why: String,
    /// How the line began.
    pub start: String,
}

impl From<[String; 2]> for UnsentLine {
    fn from([why, start]: [String; 2]) -> Self {
        Self { why, start }
    }
}

impl From<UnsentLine> for [String; 2] {
    fn from(line: UnsentLine) -> Self {
        [line.why, line.start]
    }
}
