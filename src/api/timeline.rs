//! The public JSON of `replay --json`. Fields may be added, and never removed.

use serde::Serialize;

use super::snapshot::Snapshot;
use crate::model::{AgentName, CauseCode, Time, Verdict};

/// Where a replay ends up, and how it got there.
#[derive(Debug, Serialize)]
pub struct ReplayedSnapshot {
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// Oldest first.
    pub timeline: Vec<TimelineEntry>,
}

/// A change of an agent's verdict, or of its causes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TimelineEntry {
    pub at: Time,
    pub agent: AgentName,
    pub verdict: Verdict,
    pub causes: Vec<CauseCode>,
}
