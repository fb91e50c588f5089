//! What is stored of a pause.

use serde::{Deserialize, Serialize};

use crate::model::aliases::Time;
use crate::model::answer::Answer;
use crate::model::event::Question;
use crate::model::ids::{AgentName, FindingId, PauseId, ProcessId, RuleId};
use crate::model::states::PauseState;

/// A pause, open or closed.
#[derive(Clone, Debug, PartialEq)]
pub struct PauseRow {
    pub id: PauseId,
    pub agent: AgentName,
    pub route: Route,
    pub question: Question,
    /// Its protocol cannot carry edited input back.
    pub uneditable: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub state: PauseState,
    /// Why it is in that state, where the state alone does not say.
    pub why: Option<String>,
    pub answer: Option<Answer>,
    pub answered_by: Option<String>,
    /// The standing rule that answered it. Of several, it is the first.
    pub rule: Option<RuleId>,
    pub closed_at: Option<Time>,
}

/// Where a pause's answer goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// A process that we started.
    Process(ProcessId),
    /// The subscription of this agent.
    Subscription(AgentName),
    /// A waiting `ask` or hook, known by a key of its own choosing.
    Asker(String),
    /// Codex's shared daemon, in which a discovered session runs.
    Daemon,
    /// dogwatch itself, which raised the pause.
    Gate(Gate),
    /// The source has no way back.
    Nowhere,
}

/// Why dogwatch itself paused an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    /// Its next run needs the operator's leave.
    Approval,
    /// A pinned file has changed.
    Pin,
    /// Too many runs have failed in a row.
    Failures,
    /// Its run has gone on for too long.
    Time,
    /// It is repeating its steps.
    Loop,
    /// A crash cut off this finding's action.
    CutOff(FindingId),
}
