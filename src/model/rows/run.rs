//! What is stored of a run.

use crate::model::Identity;
use crate::model::aliases::Time;
use crate::model::amount::Spend;
use crate::model::ids::{AgentName, FindingId, RunId, SessionId};
use crate::model::spend_marks::{SpendGap, SpendMarks};
use crate::model::states::{EndedBy, RunOutcome};

/// A run, under way or ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunRow {
    pub id: RunId,
    pub agent: AgentName,
    /// The finding whose action it is.
    pub finding: Option<FindingId>,
    pub pid: Option<u32>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// Whether it succeeded, once that is known.
    pub ok: Option<bool>,
    /// `None` while it runs.
    pub outcome: Option<RunOutcome>,
    /// The latest session that its agent named.
    pub session: Option<SessionId>,
    pub identity: Identity,
    pub summary: Option<String>,
    /// The agent's final answer or, without one, the last that it said.
    pub last_words: Option<String>,
    pub spend: Spend,
    /// The part of `spend` that is an estimate.
    pub estimated: Spend,
    /// Why `spend` leaves out some of its dollars, if it does.
    pub gap: Option<SpendGap>,
    /// What was set aside for it before it started.
    pub reserved: Spend,
    /// The budgets that it is charged to.
    pub budgets: Vec<String>,
    pub exit_code: Option<i32>,
    pub ended_by: Option<EndedBy>,
    /// The run under which its stderr is kept: the first of its process. `None` for a run that we only watch.
    pub tail: Option<RunId>,
}

impl RunRow {
    /// Whether it is a command that `exec` runs: the only kind that has a process which is not ours.
    pub fn is_wrapped(&self) -> bool {
        self.pid.is_some() && self.tail.is_none()
    }

    pub fn spend_marks(&self) -> SpendMarks {
        SpendMarks {
            is_estimated: self.estimated.values().any(|part| part.is_positive()),
            is_unknown: self.gap.is_some(),
        }
    }
}
