//! What is stored of an agent.

use serde::{Deserialize, Serialize};

use super::day::DayRow;
use super::goal::GoalRow;
use super::health::HealthHistory;
use super::notice::ToldRow;
use crate::model::SessionRow;
use crate::model::aliases::Time;
use crate::model::frames::Frames;
use crate::model::ids::AgentName;
use crate::model::named::named;
use crate::model::protocol::Protocol;
use crate::model::skip::SkipSubject;
use crate::model::verdict::Verdict;

/// What an agent keeps from one supervisor to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentRow {
    pub name: AgentName,
    pub origin: Origin,
    pub first_seen: Time,
    pub watch: Option<Watch>,
    /// Where its subscription left off: a file position, or the last event id.
    pub cursor: Option<String>,
    pub held: bool,
    /// Since when its session has been open in the operator's terminal.
    pub attached_at: Option<Time>,
    pub last_event_at: Option<Time>,
    pub last_tick_at: Option<Time>,
    /// It starts no run before this.
    pub not_before: Option<Time>,
    /// Runs since its loop was started, for `max_runs`.
    pub runs: u32,
    /// Why it starts no more runs until it is told to.
    pub finished: Option<Finish>,
    /// Runs that have failed in a row.
    pub failures: u32,
    /// Lines that could not be used.
    pub skipped: u64,
    pub last_skip: Option<String>,
    pub last_skip_subject: SkipSubject,
    /// The verdict of which `[notify]` last told.
    pub notified: Option<Verdict>,
    pub told: ToldRow,
    pub health: HealthHistory,
    pub goal: GoalRow,
    pub session: SessionRow,
    pub day: DayRow,
    /// The name of the top folder of the repository that it works in.
    pub repository: Option<String>,
}

named! {
    /// How an agent came to be listed.
    #[derive(Default)]
    Origin {
        Config = "config",
        /// By `dogwatch run`.
        Run = "run",
        /// By `dogwatch watch`.
        Watch = "watch",
        /// An event or a question named it.
        #[default]
        Seen = "seen",
        /// `discover` found a session of it.
        Discovered = "discovered",
    }
}

named! {
    /// Why an agent starts no more runs.
    Finish {
        /// Its run has ended, and nothing restarts it.
        Ran = "ran",
        /// Its `until` was met.
        Until = "until",
        MaxRuns = "max_runs",
        /// An operator stopped it.
        Stopped = "stopped",
    }
}

/// A subscription made by `watch`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub source: String,
    pub protocol: Protocol,
    /// Each header's name and value.
    pub headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "WatchOptions::is_empty")]
    pub options: WatchOptions,
}

/// How a `watch` translates what it hears, and what it sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchOptions {
    pub jq: Option<String>,
    pub answer_url: Option<String>,
    pub frames: Frames,
    /// What is to be said on the first connection, until it has been.
    pub say: Option<String>,
}

impl WatchOptions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The hashes of some of an agent's event ids, oldest first.
#[derive(Clone, Debug, PartialEq)]
pub struct EventIds {
    pub agent: AgentName,
    pub hashes: Vec<u64>,
}
