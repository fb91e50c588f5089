//! What a console gets: only the rows that it can show.

use std::collections::BTreeMap;

use std::ops::Not;

use serde::{Deserialize, Serialize};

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
    pub agents: Window<AgentLine>,
    /// The open pauses, oldest first.
    pub pauses: Window<PauseLine>,
    pub newest_pause: Option<PauseLine>,
    pub card: Option<Card>,
    /// Pauses that are no longer open, the latest first.
    pub decided: Vec<PauseLine>,
    pub detail: Option<Detail>,
    /// Only a replay has this.
    pub replay: Option<Playback>,
}

/// An agent in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentLine {
    pub name: AgentName,
    pub verdict: Verdict,
    /// A few words on what it is doing.
    pub doing: String,
    /// It is `done` only because it was stopped.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stopped: bool,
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
