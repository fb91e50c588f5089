//! The judgement on an agent, and its causes.

use serde::{Deserialize, Serialize};

use super::named;

named! {
    /// In order of precedence: the first that applies is the agent's.
    #[derive(Default)]
    Verdict {
        Waiting = "waiting",
        Held = "held",
        Offline = "offline",
        Blocked = "blocked",
        Failing = "failing",
        Stalled = "stalled",
        Spinning = "spinning",
        Throttled = "throttled",
        Working = "working",
        Active = "active",
        #[default]
        Idle = "idle",
        Done = "done",
    }
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        (Self::Offline..=Self::Spinning).contains(&self)
    }

    pub fn needs_attention(self) -> bool {
        self == Self::Waiting || self.is_fault()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub code: String,
    pub evidence: String,
    pub remedy: String,
    /// The verdict that this cause gives. Without one it is only a warning.
    pub verdict: Option<Verdict>,
}

impl Cause {
    pub fn sentence(&self) -> String {
        format!("{} {}", self.evidence, self.remedy)
    }

    /// Sorts the worst first, and warnings last.
    pub fn rank(&self) -> Verdict {
        self.verdict.unwrap_or(Verdict::Done)
    }
}

/// A cause, and whom it bears on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub agent: Option<String>,
    #[serde(flatten)]
    pub cause: Cause,
}
