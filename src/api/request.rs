//! What a command or console can ask of a supervisor, and what comes back.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::snapshot::{CheckEntry, FindingEntry, PauseEntry, Snapshot};
use super::view::{Query, Tail, TailQuery, View};
use crate::model::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Spelt `"down"` in every version.
    Down,
    /// Starts the configured agents, in the caller's environment. With `refresh`, reloads if they are started.
    Up {
        config: Option<PathBuf>,
        env: Environment,
        refresh: bool,
    },
    /// The caller's variables, so that the secrets among them are masked. It has no reply.
    Learn(Environment),
    /// The path serves if the supervisor has no config yet.
    Reload(Option<PathBuf>),
    Run(Box<RunRequest>),
    /// A name that the caller did not choose gets a number if another source has it.
    Watch {
        name: AgentName,
        is_named: bool,
        watch: Watch,
        env: Environment,
    },
    Operate {
        operation: Operation,
        via: String,
    },
    /// Raises a pause, or takes up the one that `key` raised before, and replies when it closes.
    Ask {
        key: String,
        agent: AgentName,
        question: Box<Question>,
        /// The question's own, which its JSON leaves out.
        tool_call: Option<Box<ToolCall>>,
        again: bool,
    },
    Emit(Emission),
    Unspool,
    Snapshot,
    /// The snapshot without its findings.
    Summary,
    /// The snapshot, with each remedy's command as the fleet takes it for an agent of `host`.
    SnapshotForFleet {
        host: String,
    },
    /// The same without its findings.
    SummaryForFleet {
        host: String,
    },
    Report(Period),
    Tail(TailQuery),
    /// Replies now, and again whenever the answer changes, until the next request of its kind.
    FollowView(Query),
    FollowTail(TailQuery),
    Seek(Seek),
    /// Sets or clears a warning. It has no reply.
    Warn {
        topic: WarningTopic,
        text: Option<String>,
    },
    /// Asks whether a warning stands on this topic.
    HasWarning(WarningTopic),
    /// Stores how far a reader of the log has got.
    Bookmark {
        name: String,
        value: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRequest {
    pub name: Option<AgentName>,
    pub protocol: Protocol,
    pub prompt: Option<String>,
    pub command: Vec<String>,
    pub url: Option<String>,
    pub cwd: PathBuf,
    pub env: Environment,
    /// The caller waits for the result, so the first one ends a conversation too.
    pub wait: bool,
}

/// Lines from `emit`. One that is sent again, because its reply was lost, counts once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emission {
    pub id: String,
    pub agent: AgentName,
    pub lines: Vec<String>,
    pub skipped: Vec<UnsentLine>,
}

/// A line that `emit` could not send. In JSON it is a pair, as the spool has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct UnsentLine {
    pub why: String,
    /// How the line began.
    pub start: String,
}

impl From<[String; 2]> for UnsentLine {
    fn from([why, start]: [String; 2]) -> Self {
        Self { why, start }
    }
}

impl From<UnsentLine> for [String; 2] {
    fn from(line: UnsentLine) -> Self {
        [line.why, line.start]
    }
}

/// The controls of a replay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seek {
    Toggle,
    Step,
    Faster,
    Slower,
    NextMoment,
    Rewind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The first line of every connection, the same in every version.
    Hello {
        version: String,
        link: u32,
        pid: u32,
    },
    Done(String),
    Refused(Problem),
    BadConfig(Problem),
    Started {
        agent: AgentName,
    },
    Finished {
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
    },
    Closed {
        pause: Box<PauseEntry>,
        answer: Option<Answer>,
    },
    Emitted {
        skipped: Vec<String>,
    },
    HasWarning(bool),
    Snapshot(Box<Snapshot>),
    Report(Box<Report>),
    View(Box<View>),
    Tail(Tail),
}

impl From<Result<String, Problem>> for Reply {
    fn from(result: Result<String, Problem>) -> Self {
        result.map_or_else(Self::Refused, Self::Done)
    }
}

/// The figures of a report. `report --json` prints this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub since: Time,
    pub until: Time,
    pub calendar: Calendar,
    pub deltas: Vec<Delta>,
    /// When anything last changed, if nothing did in this period.
    pub flat_since: Option<Time>,
    pub done: Vec<Count>,
    pub failed: Vec<Count>,
    pub spent: Vec<Count>,
    /// Over all agents and hosts: the change in the metrics of each name, and the spend in each unit.
    pub total_change: BTreeMap<String, Amount>,
    pub total_spend: Spend,
    pub reported: Vec<FindingEntry>,
    /// Findings on which work is still owed.
    pub waiting: Vec<FindingEntry>,
    pub pauses: Vec<PauseEntry>,
    pub causes: Vec<Diagnosis>,
    pub checks: Vec<CheckEntry>,
}

impl Report {
    pub fn with_totals(self) -> Self {
        let total_change = totals(self.deltas.iter().map(|delta| (&delta.name, delta.change)));
        Self {
            total_change,
            total_spend: totals(self.spent.iter().map(|spent| (&spent.name, spent.amount))),
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    pub agent: AgentName,
    pub name: String,
    pub change: Amount,
    pub value: Option<Amount>,
    pub goal: Option<Amount>,
    pub cost_per_outcome: Spend,
}

/// A period's total for one action or unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub agent: AgentName,
    pub name: String,
    pub amount: Amount,
}
