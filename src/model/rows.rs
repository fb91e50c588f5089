//! What is stored. Each field of a row is a column of its table, under the same name.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;

/// Facts about the supervisor as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    pub last_run: RunId,
    pub last_pause: PauseId,
    pub alive_at: Option<Time>,
    /// The last supervisor was shut down, and did not crash.
    pub closed: bool,
    /// Recent stretches in which the supervisor was down or asleep.
    pub away: Vec<Absence>,
    pub reported_until: Option<Time>,
    pub config_path: Option<String>,
    /// The ids of the latest emissions.
    pub emissions: Vec<String>,
}

/// A stretch in which the supervisor was down or asleep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    pub from: Time,
    pub until: Time,
}

named! {
    #[derive(Default)]
    Origin { Config = "config", Run = "run", Watch = "watch", #[default] Seen = "seen" }
}

named! {
    Finish { Ran = "ran", Until = "until", MaxRuns = "max_runs", Stopped = "stopped" }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentRow {
    pub name: AgentName,
    pub origin: Origin,
    pub first_seen: Time,
    pub watch: Option<Watch>,
    /// Where its subscription left off: a file position, or the last event id.
    pub cursor: Option<String>,
    pub held: bool,
    pub last_event_at: Option<Time>,
    pub last_tick_at: Option<Time>,
    pub not_before: Option<Time>,
    /// Runs since its loop was started, for `max_runs`.
    pub runs: u32,
    /// Why it starts no more runs until it is told to.
    pub finished: Option<Finish>,
    pub failures: u32,
    pub skipped: u64,
    pub last_skip: Option<String>,
    #[serde(default)]
    pub last_skip_subject: SkipSubject,
    /// The verdict of which `[notify]` last told.
    pub notified: Option<Verdict>,
    pub health: HealthHistory,
}

/// A subscription made by `watch`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub source: String,
    pub protocol: Protocol,
    pub headers: Vec<(String, String)>,
}

/// What the verdict rules remember of an agent's past.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HealthHistory {
    pub moved_at: Option<Time>,
    pub effort: Effort,
    pub report_rounds: u32,
    /// Ticks of a watched queue that brought only reports; and the finding that began the last, and when.
    pub report_ticks: u32,
    pub tick_began: Option<TickStart>,
    pub repeated: Option<Repeat>,
    /// For each metric, the successes in a row that left it where it was.
    pub unmoved: BTreeMap<String, Unmoved>,
    pub handled_at: Option<Time>,
    pub failure: Option<Failure>,
    pub failed_scans: BTreeMap<String, Failure>,
    pub auth: Option<String>,
    pub rate_limit: Option<RateLimit>,
    pub denied: Option<Denied>,
}

/// The finding that began a watched queue's tick, and when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickStart {
    pub finding: FindingId,
    pub at: Time,
}

/// What an agent has put in since its last outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effort {
    /// When the present stretch of work began.
    pub since: Option<Time>,
    pub last: Option<Time>,
    /// Stretches begun after a rest, with no outcome since.
    pub stretches: u32,
    pub steps: u64,
    pub runs: u64,
    pub spend: Spend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub finding: FindingId,
    pub before: Time,
    pub at: Time,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unmoved {
    pub action: String,
    pub count: u32,
    pub at: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub at: Time,
    pub finding: Option<FindingId>,
    /// How it ended, with its last lines of stderr.
    pub what: String,
    pub misplaced: Option<Misplaced>,
}

/// A relative path that a run could not find, and the folder that has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Misplaced {
    pub path: String,
    pub cwd: String,
    pub found_in: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RateLimit {
    /// None once the model has replied again.
    pub until: Option<Time>,
    pub what: String,
    pub in_a_row: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denied {
    pub tools: Vec<String>,
    pub run_started_at: Time,
}

named! {
    PauseState {
        Open = "open",
        Answered = "answered",
        Delivered = "delivered",
        Expired = "expired",
        Withdrawn = "withdrawn",
        Lost = "lost",
    }
}

/// Where a pause's answer goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Process(ProcessId),
    Subscription(AgentName),
    /// A waiting `ask` or hook, known by a key of its own choosing.
    Asker(String),
    Gate(Gate),
    /// The source has no way back.
    Nowhere,
}

/// Why dogwatch itself paused an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Approval,
    Pin,
    Failures,
    Time,
    Loop,
    /// A crash cut off this finding's action.
    CutOff(FindingId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PauseRow {
    pub id: PauseId,
    pub agent: AgentName,
    pub route: Route,
    pub question: Question,
    /// Its protocol cannot carry edited input back.
    #[serde(default)]
    pub uneditable: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub state: PauseState,
    pub why: Option<String>,
    pub answer: Option<Answer>,
    pub answered_by: Option<String>,
    pub closed_at: Option<Time>,
}

named! {
    #[derive(Default)]
    FindingState {
        Running = "running",
        Blocked = "blocked",
        Parked = "parked",
        Failed = "failed",
        Refused = "refused",
        #[default]
        Queued = "queued",
        Reported = "reported",
        Done = "done",
        Resolved = "resolved",
        Dismissed = "dismissed",
    }
}

impl FindingState {
    /// Whether work is still owed on the finding.
    pub fn is_pending(self) -> bool {
        self <= Self::Queued
    }
}

/// The action of a finding that names none.
pub const REPORT: &str = "report";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    pub budget: Option<String>,
    pub moves: Option<String>,
    /// The scanner's other fields, for `DOGWATCH_FINDING`.
    pub extra: Object,
    /// Its text with its secrets, which is never stored.
    #[serde(skip)]
    pub unmasked: Option<Box<super::FindingText>>,
    pub state: FindingState,
    pub attempts: u32,
    pub why: Option<String>,
    pub queued_at: Time,
    /// Its place in the scan that queued it, which breaks ties of age.
    pub place: u32,
    pub not_before: Option<Time>,
    pub tried_at: Option<Time>,
    pub failed_at: Option<Time>,
    pub handled_at: Option<Time>,
}

impl FindingRow {
    pub fn is_actionable(&self) -> bool {
        self.action != REPORT
    }

    /// Its id, target, title and other fields, as its action is to get them.
    pub fn text(&self) -> (&str, &Option<String>, &Option<String>, &Object) {
        match self.unmasked.as_deref() {
            Some(super::FindingText {
                id,
                target,
                title,
                extra,
            }) => (id, target, title, extra),
            None => (&self.id, &self.target, &self.title, &self.extra),
        }
    }

    /// Its action needs a secret that only its scanner can give back.
    pub fn lacks_its_secret(&self) -> bool {
        self.unmasked.is_none() && super::holds_mask(&self.id, &self.target)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetricRow {
    pub agent: AgentName,
    pub name: String,
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    pub better: Better,
    pub first_at: Option<Time>,
    pub read_at: Option<Time>,
    pub changed_at: Option<Time>,
    pub origin: MetricOrigin,
}

/// How a metric came to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MetricOrigin {
    /// The agent's events brought it.
    #[default]
    Reported,
    /// Counted from git, because the agent declares no metric.
    Inferred,
    /// It is in the config, and goes when it leaves it.
    Declared,
}

impl MetricRow {
    pub fn goal_met(&self) -> Option<bool> {
        self.goal.map(|goal| {
            self.value
                .is_some_and(|value| self.better.gain(value - goal) >= Amount::ZERO)
        })
    }
}

named! {
    EndedBy {
        Exit = "exit",
        Linger = "linger",
        Timeout = "timeout",
        OutputLimit = "output_limit",
        Budget = "budget",
        Operator = "operator",
        Crash = "crash",
        SpawnError = "spawn_error",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub agent: AgentName,
    pub finding: Option<FindingId>,
    pub pid: Option<u32>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    pub ok: Option<bool>,
    pub summary: Option<String>,
    pub spend: Spend,
    pub reserved: Spend,
    pub budgets: Vec<String>,
    pub exit_code: Option<i32>,
    pub ended_by: Option<EndedBy>,
    /// The run under which its stderr is kept: the first of its process. None for a run that we only watch.
    pub tail: Option<RunId>,
}

/// What has been charged to a configured budget.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LedgerRow {
    pub name: String,
    pub unit: String,
    /// The charges of the last hour, oldest first.
    pub recent: Vec<Charge>,
    pub day: Amount,
    pub day_ends: Time,
    pub month: Amount,
    pub month_ends: Time,
}

/// An amount that was charged to a budget.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub at: Time,
    pub amount: Amount,
}

/// A budget that an agent keeps itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnBudgetRow {
    pub agent: AgentName,
    /// Its name and window.
    pub id: String,
    pub budget: BudgetUpdate,
    pub updated_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinRow {
    pub agent: AgentName,
    pub path: String,
    pub sha256: String,
    /// Masked, and kept only to show a diff.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    pub name: String,
    pub ok: Option<bool>,
    pub detail: Option<String>,
    pub checked_at: Option<Time>,
    pub failing_since: Option<Time>,
    /// What went wrong with its `heal`.
    pub heal_fault: Option<String>,
}

named! {
    TallyKind { Metric = "metric", Spend = "spend", Done = "done", Failed = "failed", Reported = "reported" }
}

/// An amount added to a day's total: a metric's change, spend in a unit, or a count of actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub agent: AgentName,
    pub kind: TallyKind,
    pub name: String,
    pub day: NaiveDate,
    pub amount: Amount,
}

/// A tally, and when it was counted.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedTally {
    pub at: Time,
    pub tally: Tally,
}

/// The hashes of some of an agent's event ids, oldest first.
#[derive(Clone, Debug, PartialEq)]
pub struct EventIds {
    pub agent: AgentName,
    pub hashes: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub meta: Option<Meta>,
    pub agents: Vec<AgentRow>,
    pub pauses: Vec<PauseRow>,
    pub findings: Vec<FindingRow>,
    pub metrics: Vec<MetricRow>,
    pub runs: Vec<RunRow>,
    pub ledgers: Vec<LedgerRow>,
    pub own_budgets: Vec<OwnBudgetRow>,
    pub pins: Vec<PinRow>,
    pub checks: Vec<CheckRow>,
}

/// What a supervisor starts from.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub rows: Rows,
    pub days: Vec<Tally>,
    /// The end of the log, for the activity feeds.
    pub recent: Vec<Logged>,
    /// Each agent's latest event ids, hashed, oldest first.
    pub event_ids: Vec<EventIds>,
}

/// What one transaction writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub rows: Rows,
    pub removed: Rows,
    /// Agents dropped from the list, with everything but their history.
    pub forgotten: Vec<AgentName>,
    pub tallies: Vec<TimedTally>,
    pub event_ids: Vec<EventIds>,
    pub log: Vec<Logged>,
    /// It must reach the disk before anything acts on it.
    pub durable: bool,
}

/// What a resume token looks like in a sentence.
pub fn token_text(token: &Value) -> String {
    lenient::prose(token)
}
