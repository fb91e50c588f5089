//! What goes into the engine, and what it asks to have done.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use crate::config::{AgentSpec, Config, Subscription, Task};
use crate::model::*;

#[derive(Debug)]
pub enum Input {
    Wake,
    /// The supervisor did not run from `since` until now.
    Away {
        since: Time,
    },
    ClockJumped(Span),
    Configure {
        config: Arc<Config>,
        start: bool,
    },
    Heard(Source, Batch),
    Process(ProcessId, ProcessNews),
    Connection(AgentName, Link),
    Delivery(PauseId, Delivery),
    AskerLeft(String),
    Probed(AgentName, ProbeResult),
    Inspected(Vec<Flaw>),
    ReportWritten(String),
    StoreFailed {
        error: String,
        unstored: u64,
    },
    StoreRecovered,
    /// Sets or clears a warning about something outside the engine.
    Warning {
        topic: WarningTopic,
        text: Option<String>,
    },
    Shutdown,
}

/// Where events come from. Each names the agent that they belong to unless they say otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Process(ProcessId),
    Subscription(AgentName),
    Emit { agent: AgentName, id: String },
    Log(AgentName, Protocol),
}

#[derive(Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    pub skipped: Vec<Skip>,
    pub cursor: Option<String>,
}

#[derive(Debug)]
pub enum ProcessNews {
    Spawned(u32),
    /// It wrote something that is not an event.
    Alive,
    OverOutputLimit,
    Sampled(TreeSample),
    /// Its first process has exited, and others remain.
    Lingering,
    /// Its whole tree is gone, and its output has been read.
    Ended(Exit),
}

#[derive(Debug, Default)]
pub struct Exit {
    pub status: Status,
    /// The last lines.
    pub stderr: String,
    pub captured: Captured,
    pub misplaced: Option<Misplaced>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    Code(i32),
    Signal(i32),
    /// A request, which has no exit code, and what it was answered with.
    Answered(String),
    RequestFailed(String),
    Unstarted(String),
    /// The keeper died under it.
    #[default]
    Lost,
}

#[derive(Debug, Default)]
pub enum Captured {
    #[default]
    Nothing,
    Scan(Result<Vec<Event>, Problem>),
    Number(Result<Amount, Problem>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    Up,
    /// Not connected, and no attempt has failed.
    #[default]
    Down,
    Failed(String),
}

#[derive(Debug, PartialEq)]
pub enum Delivery {
    Written,
    Failed(String),
    /// The answer could not be stored, so it was not sent.
    Unstored,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Launch(Box<Launch>),
    Signal(ProcessId, Signal),
    Tell(Route, Order),
    Subscribe {
        agent: AgentName,
        subscription: Box<Subscription>,
        max_frame: usize,
        max_tail: usize,
    },
    Unsubscribe(AgentName),
    /// Reads the agent's files, and the repository at `git` if one is given.
    Probe {
        spec: Arc<AgentSpec>,
        git: Option<PathBuf>,
    },
    /// Looks for flaws in the parts of the config that belong to no agent.
    Inspect,
    Sample(ProcessId),
    WriteReport {
        since: Time,
        until: Time,
    },
    /// A `stderr` event, for the tail.
    Stderr {
        agent: AgentName,
        source: String,
        text: String,
        at: Time,
    },
    /// A run has its outcome.
    Finished {
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
    },
    /// An asker's pause is no longer open.
    Closed {
        key: String,
        pause: PauseId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Terminate,
    Kill,
    Freeze,
    Thaw,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Answer {
        pause: PauseId,
        token: Value,
        answer: Answer,
    },
    Expire {
        token: Value,
        cancel: Answer,
    },
    Say(String),
    Interrupt,
    CloseInput,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub id: ProcessId,
    pub agent: Option<AgentName>,
    pub purpose: Purpose,
    pub task: Task,
    pub run: Option<RunId>,
    /// What marks its lines in the agent's tail.
    pub label: String,
    /// Written to stdin, or POSTed.
    pub input: Option<String>,
    /// Fills in a prompt file.
    pub placeholders: Option<crate::config::Placeholders>,
    pub dollars_left: Option<Amount>,
}

/// Why a process runs. Only `Work` makes a run.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Work,
    Scan(String),
    Measure(String),
    Before,
    After,
    Until,
    Check(String),
    Heal(String),
    Notify,
    Report,
}

impl Purpose {
    pub fn is_left_running(&self) -> bool {
        matches!(self, Self::Heal(_))
    }
}

impl Status {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Code(0) | Self::Answered(_))
    }
}
