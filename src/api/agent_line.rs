//! An agent's row in a console's list: how it stands, and how its day has gone.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::entries::AgentEntry;
use crate::model::{AgentName, Amount, Better, Spend, SpendMarks, Time, Verdict};

/// How an agent stands that waits for its next prompt. As a filter, it lists those agents.
pub const YOUR_TURN: &str = "your turn";

/// An agent in a list. The first release sends only the first three fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentLine {
    pub name: AgentName,
    pub verdict: Verdict,
    /// A few words on what it is doing.
    pub doing: String,
    /// It is `done` only because it was stopped.
    #[serde(skip_serializing_if = "Not::not")]
    pub stopped: bool,
    /// It waits for its next prompt.
    #[serde(skip_serializing_if = "Not::not")]
    pub your_turn: bool,
    /// When what needs the operator began: its oldest open pause, its fault or its turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// The name of its repository, or else of its folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// How its prompt begins, or the name of its prompt file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The last 24 hours, ending with the present one. It is empty where they are not known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hours: Vec<Hour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub today: Option<DayChange>,
    #[serde(skip_serializing_if = "Spend::is_empty")]
    pub spend_today: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
}

impl AgentLine {
    pub fn new(entry: AgentEntry, day: AgentDay) -> Self {
        Self {
            name: entry.name,
            verdict: entry.verdict,
            doing: entry.doing,
            stopped: entry.stopped,
            your_turn: entry.your_turn,
            since: day.since,
            repository: day.repository,
            task: day.task.or(entry.identity.task),
            hours: day.hours,
            today: day.today,
            spend_today: entry.spend_today,
            spend_marks: entry.spend_marks,
        }
    }
}

/// What an [`AgentLine`] has beyond the agent's entry in a snapshot. A host sends it to its fleet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentDay {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// When its last turn ended, if it waits for its next prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_since: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub hours: Vec<Hour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub today: Option<DayChange>,
}

/// What mostly happened in one hour of an agent's day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hour {
    Quiet,
    /// It worked this much, from 1 to [`Hour::BUSIEST`].
    Worked(u8),
    /// It had this verdict: `waiting`, `held`, `throttled` or a fault.
    Hindered(Verdict),
}

impl Hour {
    /// The work of the busiest hour of the day.
    pub const BUSIEST: u8 = 8;

    /// Shows the last of these hours as hindered if the agent is now, for however short a time.
    pub fn mark_present(hours: &mut [Self], verdict: Verdict) {
        if verdict.hinders()
            && let Some(present) = hours.last_mut()
        {
            *present = Self::Hindered(verdict);
        }
    }
}

/// Today's change in the metric that says most about an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DayChange {
    pub metric: String,
    pub change: Amount,
    pub better: Better,
}
