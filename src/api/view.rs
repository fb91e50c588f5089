//! What a console gets: only the rows that it can show.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::agent_line::AgentLine;
use super::detail::Detail;
use super::history::HistoryOverview;
use super::pause::{Card, PauseLine};
use super::window::Window;
use crate::model::{AgentName, Calendar, Diagnosis, Spend, SpendMarks, Time, Verdict};

/// The answer to a console's query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The serial of the query that it answers.
    pub serial: u64,
    pub now: Time,
    pub calendar: Calendar,
    /// How many agents have each verdict, whatever the filter.
    pub verdicts: BTreeMap<Verdict, usize>,
    pub spend_today: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
    /// The worst fault of any agent.
    pub worst: Option<Diagnosis>,
    pub warnings: Vec<String>,
    /// `discover` is on.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_discovering: bool,
    pub agents: Window<AgentLine>,
    /// The open pauses, oldest first.
    pub pauses: Window<PauseLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oldest_pause: Option<PauseLine>,
    pub newest_pause: Option<PauseLine>,
    /// How many agents are shown as waiting for their next prompt, by the verdict that they have besides.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub turns: BTreeMap<Verdict, usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newest_turn: Option<TurnLine>,
    #[serde(default, skip_serializing_if = "OtherAgents::need_nothing")]
    pub others: OtherAgents,
    pub card: Option<Card>,
    /// Pauses that are no longer open, the latest first.
    pub decided: Vec<PauseLine>,
    pub detail: Option<Detail>,
    /// Only a replay has this.
    pub replay: Option<Playback>,
}

/// What other agents than the selected one need of the operator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OtherAgents {
    /// The first of their open pauses that comes after the card's, going round.
    pub pause: Option<PauseLine>,
    pub pause_count: usize,
    /// The first of them after the selected one, going round, that waits for its next prompt.
    pub turn: Option<TurnLine>,
    pub turn_count: usize,
    /// The one with the worst fault or, from a faulty agent, the next faulty one.
    pub faulty: Option<AgentName>,
}

impl OtherAgents {
    fn need_nothing(&self) -> bool {
        *self == Self::default()
    }
}

/// An agent that waits for its next prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnLine {
    pub agent: AgentName,
    pub since: Time,
    pub last_message: Option<String>,
}

/// How far a replay has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    pub playing: bool,
    /// How many times faster than life it plays.
    pub speed: u32,
    /// How much of the recording has been played, out of `length`.
    pub position: usize,
    pub length: usize,
    /// Only the replay of a repository has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<HistoryOverview>,
}
