//! What is stored of a finding.

use crate::model::aliases::{Object, Time};
use crate::model::amount::Amount;
use crate::model::event::{Cost, FindingText, is_of_task};
use crate::model::ids::{AgentName, FindingId};
use crate::model::states::FindingState;

/// The action of a finding that names none.
pub const REPORT: &str = "report";

/// One item of an agent's queue.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FindingRow {
    pub agent: AgentName,
    pub id: FindingId,
    /// The scanner that found it. Without one, the agent works its own queue.
    pub scanner: Option<String>,
    pub action: String,
    pub target: Option<String>,
    pub title: Option<String>,
    pub priority: Amount,
    pub cost: Option<Cost>,
    /// The budget that its cost is held against.
    pub budget: Option<String>,
    /// The metric that its success should move.
    pub moves: Option<String>,
    /// The scanner's other fields, for `DOGWATCH_FINDING`.
    pub extra: Object,
    /// Its text with its secrets, which is never stored.
    pub unmasked: Option<Box<FindingText>>,
    pub state: FindingState,
    pub attempts: u32,
    /// Why it is in that state, where the state alone does not say.
    pub why: Option<String>,
    pub queued_at: Time,
    /// Its place in the scan that queued it, which breaks ties of age.
    pub place: u32,
    /// It is not tried before this.
    pub not_before: Option<Time>,
    pub tried_at: Option<Time>,
    pub failed_at: Option<Time>,
    pub handled_at: Option<Time>,
}

impl FindingRow {
    /// Returns whether it is in dogwatch's own queue. Otherwise its agent works it, and we follow.
    pub fn is_ours(&self) -> bool {
        self.scanner.is_some()
    }

    /// Returns whether it asks for work, and is not only a report.
    pub fn is_actionable(&self) -> bool {
        self.action != REPORT
    }

    /// Returns whether it is no longer found, or the operator has dismissed it.
    pub fn is_closed(&self) -> bool {
        matches!(self.state, FindingState::Resolved | FindingState::Dismissed)
    }

    /// Returns whether it rests as done though its metric did not move. No other `done` has a `why`.
    pub fn is_done_without_effect(&self) -> bool {
        self.is_ours() && self.state == FindingState::Done && self.why.is_some()
    }

    /// Returns whether it comes from a task file. Such a finding is shown, and never judged or run.
    pub fn is_task(&self) -> bool {
        !self.is_ours() && is_of_task(Some(&self.action), self.moves.as_deref())
    }

    /// Returns whether it is a task that was done before we knew of it. It is kept to tell a task
    /// that is reopened from a new one, and is shown nowhere.
    pub fn is_past_task(&self) -> bool {
        self.is_task() && self.handled_at.is_some() && self.attempts == 0
    }

    /// Returns whether its action needs a secret that only its scanner can give back.
    pub fn lacks_its_secret(&self) -> bool {
        self.unmasked.is_none() && FindingText::holds_mask(&self.id, self.target.as_deref())
    }
}
