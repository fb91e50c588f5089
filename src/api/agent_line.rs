//! An agent's row in a console's list: how it stands, and how its day has gone.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::{AgentName, Amount, Better, Spend, SpendMarks, Time, Verdict};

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
}

/// Today's change in the metric that says most about an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DayChange {
    pub metric: String,
    pub change: Amount,
    pub better: Better,
}
