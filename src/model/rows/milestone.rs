//! What is kept for reports. The log has the same, but no index by which to find it.

use crate::model::aliases::Time;
use crate::model::fact::Fact;
use crate::model::ids::{AgentName, FindingId, RunId};
use crate::model::named::named;
use crate::model::states::{EndedBy, FindingState, RunOutcome};

/// A fact of the log that reports tell of.
#[derive(Clone, Debug, PartialEq)]
pub struct Milestone {
    pub at: Time,
    pub agent: AgentName,
    pub kind: MilestoneKind,
    pub fact: Fact,
}

named! {
    /// The facts that are kept as milestones.
    MilestoneKind {
        Changed = "changed",
        Until = "until",
        Verdict = "verdict",
    }
}

impl MilestoneKind {
    /// Returns the fact's kind, if it is a milestone.
    pub fn of(fact: &Fact) -> Option<Self> {
        if let Fact::Changed { .. } = fact {
            Some(Self::Changed)
        } else if let Fact::Until { .. } = fact {
            Some(Self::Until)
        } else if let Fact::Verdict { .. } = fact {
            Some(Self::Verdict)
        } else {
            None
        }
    }
}

/// A finding, as it was when it was done, failed or reported.
#[derive(Clone, Debug, PartialEq)]
pub struct Filing {
    pub at: Time,
    pub agent: AgentName,
    pub id: FindingId,
    pub action: String,
    pub title: Option<String>,
    pub state: FindingState,
    pub why: Option<String>,
}

/// A filing, as a report of some period reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct PastFiling {
    pub filing: Filing,
    /// It reports what had been reported, in the same words, before the period.
    pub is_old_news: bool,
}

/// What a report reads of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct PastRun {
    pub id: RunId,
    pub agent: AgentName,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    pub outcome: Option<RunOutcome>,
    pub ended_by: Option<EndedBy>,
    pub summary: Option<String>,
    pub last_words: Option<String>,
}

/// Whole seconds from `since`, and before `until`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub since: Time,
    pub until: Time,
}
