//! Why an agent has its verdict.

use serde::{Deserialize, Serialize};

use super::cause_code::CauseCode;
use super::ids::AgentName;
use super::remedy::Remedy;
use super::verdict::Verdict;

/// One reason for a verdict, or a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub code: CauseCode,
    /// What was seen, in whole sentences.
    pub evidence: String,
    pub remedy: Remedy,
    /// The verdict that this cause gives. Without one it is only a warning.
    pub verdict: Option<Verdict>,
}

impl Cause {
    /// Returns a key that sorts the worst causes first, and warnings last.
    pub fn rank(&self) -> Verdict {
        self.verdict.unwrap_or(Verdict::Done)
    }

    /// Returns whether it leaves the operator something to answer or to mend.
    pub fn needs_attention(&self) -> bool {
        self.rank().needs_attention()
    }
}

/// A cause, and whom it bears on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// `None` for a cause that bears on dogwatch itself.
    pub agent: Option<AgentName>,
    #[serde(flatten)]
    pub cause: Cause,
}
