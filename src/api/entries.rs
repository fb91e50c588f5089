//! The entries of a snapshot's lists. Their JSON is public: fields may be added, and never removed.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::{
    AgentName, Amount, Better, Cause, EndedBy, FindingId, FindingState, Identity, RunId,
    RunOutcome, SessionId, Span, Spend, SpendMarks, Time, Verdict,
};

/// An agent, and the judgement on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentEntry {
    pub name: AgentName,
    pub verdict: Verdict,
    /// The worst is first.
    pub causes: Vec<Cause>,
    pub spend_today: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
    /// Lines that could not be used.
    pub skipped: u64,
    pub last_skip: Option<String>,
    /// A few words on what it is doing.
    pub doing: String,
    pub held: bool,
    /// It is `done` only because it was stopped.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub stopped: bool,
    /// Whether it is in the config.
    pub configured: bool,
    /// Whether it has anything by which progress can be judged.
    pub measured: bool,
    pub last_event_at: Option<Time>,
    pub last_progress_at: Option<Time>,
    pub since_progress: SinceProgress,
    /// The id of its latest session.
    #[serde(default)]
    pub session: Option<SessionId>,
    #[serde(flatten)]
    pub identity: Identity,
    /// It is a conversation, and waits for its next prompt.
    #[serde(default)]
    pub your_turn: bool,
    #[serde(default)]
    pub last_message: Option<String>,
    /// A `say` goes on with its session, even once its process has gone.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub resumable: bool,
    /// It is `held` because its session is open in the operator's terminal.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub attached: bool,
    /// `discover` found it: a person runs it in a terminal of their own.
    #[serde(default)]
    pub discovered: bool,
}

/// What has gone in since the last real outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SinceProgress {
    pub since: Time,
    pub runs: u64,
    pub steps: u64,
    pub spend: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
}

/// One item of an agent's queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingEntry {
    pub agent: AgentName,
    pub id: FindingId,
    pub action: String,
    pub target: Option<String>,
    pub title: Option<String>,
    pub priority: Amount,
    pub state: FindingState,
    pub attempts: u32,
    /// It is not tried before this.
    pub not_before: Option<Time>,
    /// Why it is in that state, where the state alone does not say.
    pub why: Option<String>,
    pub queued_at: Time,
    pub handled_at: Option<Time>,
}

/// One window of a budget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BudgetEntry {
    pub name: String,
    pub unit: Option<String>,
    pub window: Option<String>,
    pub limit: Amount,
    /// `None` where it is not known.
    pub used: Option<Amount>,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
    /// What is set aside for runs that are under way.
    pub reserved: Amount,
    pub headroom: Option<Amount>,
    /// When some of what was used next comes free.
    pub frees_at: Option<Time>,
    /// When the headroom will be gone, at the present rate.
    pub runs_out_at: Option<Time>,
    /// The agent that keeps this budget itself.
    pub agent: Option<AgentName>,
    /// What the next action or run costs.
    pub next_cost: Option<Amount>,
    /// How many of that cost the headroom buys.
    pub buys: Option<i64>,
    /// When one of that cost next fits.
    pub next_fits_at: Option<Time>,
}

/// A metric, and how it has changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetricEntry {
    pub agent: AgentName,
    pub name: String,
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    pub better: Better,
    /// The change today, yesterday and over the week, where it is known.
    pub today: Option<Amount>,
    pub yesterday: Option<Amount>,
    pub week: Option<Amount>,
    pub changed_at: Option<Time>,
    /// When it was first read.
    pub first_at: Option<Time>,
    pub to_goal: Option<Amount>,
    /// The week's spend for each unit of the week's gain.
    pub cost_per_outcome: Spend,
    #[serde(flatten)]
    pub spend_marks: SpendMarks,
}

impl MetricEntry {
    /// Returns how long it has had its value, or `None` if it has never been read.
    pub fn flat_for(&self, now: Time) -> Option<Span> {
        let since = self.changed_at.or(self.first_at)?;

        Some(now - since)
    }
}

/// A run, under way or ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEntry {
    pub id: RunId,
    pub agent: AgentName,
    /// The finding whose action it is.
    pub finding: Option<FindingId>,
    pub pid: Option<u32>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// Whether it succeeded, once that is known.
    pub ok: Option<bool>,
    pub summary: Option<String>,
    pub spend: Spend,
    /// Whether some of `spend` is an estimate.
    #[serde(default)]
    pub spend_estimated: bool,
    /// Whether `spend` leaves out dollars whose number is not known.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub spend_unknown: bool,
    pub exit_code: Option<i32>,
    pub ended_by: Option<EndedBy>,
    /// `None` while it runs, and from a host of the first release.
    #[serde(default)]
    pub outcome: Option<RunOutcome>,
    #[serde(default)]
    pub session: Option<SessionId>,
    #[serde(flatten)]
    pub identity: Identity,
}

impl RunEntry {
    pub fn spend_marks(&self) -> SpendMarks {
        SpendMarks {
            is_estimated: self.spend_estimated,
            is_unknown: self.spend_unknown,
        }
    }
}

/// The latest result of a health check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckEntry {
    pub name: String,
    /// `None` until it has run.
    pub ok: Option<bool>,
    pub detail: Option<String>,
    /// The agent that it bears on, if it is about one.
    pub agent: Option<AgentName>,
    pub checked_at: Option<Time>,
}
