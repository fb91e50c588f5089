//! How each gate opens, closes, recovers and is answered.

use crate::model::{FindingId, Gate, PauseState};

/// Everything that sets one gate apart from the others.
pub struct GateSpec {
    /// Its pause's `reason`, which is also in its resume token.
    pub reason: &'static str,
    pub holds: Holds,
    /// What closes it with no answer.
    pub closed_by: Vec<Occasion>,
    /// Why it is lost when the supervisor starts again. None if it stays open.
    pub lost_at_restart: Option<&'static str>,
    pub on_resume: GateEffect,
    /// Also what happens when nobody answers in time.
    pub on_cancel: GateEffect,
}

/// What waits while a gate is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    /// The agent starts nothing.
    NextRun,
    /// The agent's process is frozen, and it starts nothing.
    PresentRun,
    /// One finding is parked, and the agent goes on with the rest.
    OneFinding,
}

/// What an answer to a gate does.
#[derive(Clone, Debug, PartialEq)]
pub enum GateEffect {
    ApproveJob,
    AcceptPins,
    DeclineJob,
    TryAgain,
    /// Skips the finding that failed, or else stops the agent.
    GiveUp,
    ContinueRun,
    EndRun,
    RetryFinding(FindingId),
    SkipFinding(FindingId),
}

/// Something that leaves a gate with nothing to decide.
#[derive(Clone, Debug, PartialEq)]
pub enum Occasion {
    AgentStarted,
    AgentStopped,
    RunEnded,
    /// The job was dropped before its run, because its finding has left the queue.
    JobDropped,
    /// The operator put a finding back in the queue, which forgives the agent its failures.
    FailuresReset,
    FindingRetried(FindingId),
    /// The finding was resolved or dismissed.
    FindingLeftQueue(FindingId),
}

const ASKS_AGAIN: &str = "the supervisor ended; it asks again when the run is next due";
const PROCESS_GONE: &str = "its process ended with the supervisor";

/// The table.
pub fn spec(gate: &Gate) -> GateSpec {
    match gate {
        Gate::Approval => GateSpec {
            reason: "approve",
            holds: Holds::NextRun,
            closed_by: vec![Occasion::AgentStopped, Occasion::JobDropped],
            lost_at_restart: Some(ASKS_AGAIN),
            on_resume: GateEffect::ApproveJob,
            on_cancel: GateEffect::DeclineJob,
        },
        Gate::Pin => GateSpec {
            reason: "pin",
            holds: Holds::NextRun,
            closed_by: vec![Occasion::AgentStopped, Occasion::JobDropped],
            lost_at_restart: Some(ASKS_AGAIN),
            on_resume: GateEffect::AcceptPins,
            on_cancel: GateEffect::DeclineJob,
        },
        Gate::Failures => GateSpec {
            reason: "failures",
            holds: Holds::NextRun,
            closed_by: vec![
                Occasion::AgentStarted,
                Occasion::AgentStopped,
                Occasion::FailuresReset,
            ],
            lost_at_restart: None,
            on_resume: GateEffect::TryAgain,
            on_cancel: GateEffect::GiveUp,
        },
        Gate::Time => GateSpec {
            reason: "time",
            holds: Holds::PresentRun,
            closed_by: vec![Occasion::RunEnded],
            lost_at_restart: Some(PROCESS_GONE),
            on_resume: GateEffect::ContinueRun,
            on_cancel: GateEffect::EndRun,
        },
        Gate::Loop => GateSpec {
            reason: "loop",
            holds: Holds::PresentRun,
            closed_by: vec![Occasion::RunEnded],
            lost_at_restart: Some(PROCESS_GONE),
            on_resume: GateEffect::ContinueRun,
            on_cancel: GateEffect::EndRun,
        },
        Gate::CutOff(finding) => GateSpec {
            reason: "crash",
            holds: Holds::OneFinding,
            closed_by: vec![
                Occasion::FindingRetried(finding.clone()),
                Occasion::FindingLeftQueue(finding.clone()),
            ],
            lost_at_restart: None,
            on_resume: GateEffect::RetryFinding(finding.clone()),
            on_cancel: GateEffect::SkipFinding(finding.clone()),
        },
    }
}

impl Occasion {
    /// The state in which it leaves a gate's pause.
    pub fn state(&self) -> PauseState {
        if *self == Self::RunEnded {
            PauseState::Lost
        } else {
            PauseState::Withdrawn
        }
    }

    /// The reason that is kept with the pause.
    pub fn why(&self) -> &'static str {
        match self {
            Self::AgentStarted => "the agent was started",
            Self::AgentStopped => "the agent was stopped",
            Self::RunEnded => "its run ended",
            Self::FailuresReset | Self::FindingRetried(_) => "the finding was retried",
            Self::JobDropped | Self::FindingLeftQueue(_) => "the finding was dealt with",
        }
    }
}
