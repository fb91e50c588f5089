//! What is stored of the supervisor itself.

use super::notice::ServiceMarks;
use crate::model::aliases::{Environment, Span, Time};
use crate::model::ids::{PauseId, RuleId, RunId};

/// Facts about the supervisor as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    /// The latest ids that were given out.
    pub last_run: RunId,
    pub last_pause: PauseId,
    pub last_rule: RuleId,
    /// When a supervisor was last known to be running.
    pub alive_at: Option<Time>,
    /// The last supervisor was shut down, and did not crash.
    pub closed: bool,
    /// Recent stretches in which the supervisor was down or asleep.
    pub away: Vec<Absence>,
    pub setback: Setback,
    /// The end of the period that the last daily report covered.
    pub reported_until: Option<Time>,
    pub config_path: Option<String>,
    /// The ids of the latest emissions.
    pub emissions: Vec<String>,
    /// The variables that name the agent programs' folders, while `dogwatch discover` is on.
    pub discover: Option<Environment>,
    pub services: ServiceMarks,
}

/// A stretch in which the supervisor was down or asleep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Absence {
    pub from: Time,
    pub until: Time,
}

/// How far the clock was set back, kept so that it can be undone when the clock is corrected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setback {
    /// What the clock has yet to make up.
    pub by: Span,
    /// Times up to this one were not moved back with it.
    pub true_until: Option<Time>,
    /// The stretch that the latest corrections skipped.
    pub made_up: Option<Absence>,
}
