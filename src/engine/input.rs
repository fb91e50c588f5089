//! What goes into the engine.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::exit::{Exit, WrappedExit};
use crate::config::Config;
use crate::model::{
    AgentName, ButtonSecret, DrawnSecrets, Environment, Event, FileFault, FileWatchId, Flaw,
    FoundSession, GitChange, HandWork, LiveNews, LogPositions, LogStretch, PauseId, ProbeResult,
    ProcessId, Protocol, ReportText, RepositoryLook, RunId, SessionId, Skip, Span, SpendHistory,
    StoreFailure, Time, TreeSample, WarningTopic,
};

/// Something that has happened outside the engine.
#[derive(Debug)]
pub enum Input {
    /// Time has passed.
    Wake,
    /// The supervisor did not run from `since` until now.
    Away { since: Time },
    /// The wall clock was set by this much.
    ClockJumped(Span),
    /// Takes up a config. With `start`, its agents, checks and reports are started too.
    Configure { config: Arc<Config>, start: bool },
    /// It was an operator who had that config read, so its standing rules are in force.
    RulesConfirmed,
    /// Events have come.
    Heard(Source, Batch),
    /// There is news of a process that the engine launched.
    Process(ProcessId, ProcessNews),
    /// There is news of a command that `exec` runs.
    Wrapped(RunId, WrappedNews),
    /// A subscription has connected, or failed to.
    Connection(AgentName, Link),
    /// There is news from the watch on an agent's documents and log.
    Files(AgentName, FileWatchId, FileNews),
    /// An answer was written, or could not be.
    Delivery(PauseId, Delivery),
    /// A `say` could not be written to this source, for this reason.
    SayFailed(Source, String),
    /// The `ask` with this key has hung up.
    AskerLeft(String),
    /// The result of an `Effect::Probe`.
    Probed(AgentName, Box<ProbeResult>),
    /// What follows that, if the effect named a repository.
    Looked(AgentName, Box<RepositoryLook>),
    /// The result of an `Effect::CheckSession`: the process that has the session open, if one has.
    SessionChecked(AgentName, Option<u32>),
    /// The terminal of an `Effect::HandOver` has let go. It may have done any of this work, the latest first.
    TakenBack(AgentName, Vec<HandWork>),
    /// Variables for an agent that `run` began under an earlier supervisor.
    Lent(AgentName, Environment),
    /// A replayed history has come to a commit, which a probe would have found so.
    Committed(AgentName, GitChange),
    /// There is news of the sessions that people run in terminals of their own.
    Discovery(Discovery),
    /// The result of an `Effect::Inspect`.
    Inspected(Vec<Flaw>),
    /// What an `Effect::WriteReport` made.
    ReportWritten(Arc<ReportText>),
    /// The result of an `Effect::DrawSecrets`.
    SecretsDrawn(DrawnSecrets),
    /// Messages have come on the topic to which the phone's buttons post.
    Tapped(Taps),
    /// A commit failed, and this many log lines were lost with it.
    StoreFailed { error: StoreFailure, unstored: u64 },
    /// The store takes writes again.
    StoreRecovered,
    /// Sets or clears a warning about something outside the engine.
    Warning {
        topic: WarningTopic,
        text: Option<String>,
    },
    /// Ends every process, and starts nothing more.
    Shutdown,
}

/// What one read of the topic to which the phone's buttons post has brought.
#[derive(Debug, Default, PartialEq)]
pub struct Taps {
    /// What each message said. Anybody may have written it.
    pub secrets: Vec<ButtonSecret>,
    /// The id of the last of them.
    pub cursor: Option<String>,
}

/// Where events come from. Each names the agent that they belong to unless they say otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Process(ProcessId),
    Subscription(AgentName),
    /// A call of `emit`. One that comes again with the same id counts once.
    Emit {
        agent: AgentName,
        id: String,
    },
    /// A log that is being replayed.
    Log(AgentName, Protocol),
    /// A discovered session's own logs, or the daemon in which it runs.
    Discovered(AgentName),
}

/// What `discover` has been told, or has found.
#[derive(Debug)]
pub enum Discovery {
    /// `dogwatch discover` was run with these variables, or else with `--off`.
    Switched(Option<Environment>),
    /// A session is going on, and stands so.
    Found(Box<FoundSession>),
    /// Its logs have held these events, and have been read this far.
    Read(SessionId, Batch, Option<LogPositions>),
    /// Its daemon has opened or closed these pauses.
    Asked(SessionId, Batch),
    DaemonLost,
    Ended(SessionId),
    /// The first look is over, and found no sessions but these.
    Only(BTreeSet<SessionId>),
    /// All the logs, of ended sessions too, have been added up for the days of a chart.
    History(SpendHistory),
    /// No more will be found.
    Stopped,
}

/// What one read of a source brought.
#[derive(Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    pub skipped: Vec<Skip>,
    /// Frames that make no event, such as a reply's deltas, showed that the agent is working.
    pub is_at_work: bool,
    /// What has been streamed ahead of its events. None of it is masked yet.
    pub live: LiveNews,
    /// Where a subscription goes on from, once these events are stored.
    pub cursor: Option<String>,
    /// How many `say`s had reached the source when it made these events, if it counts them.
    pub says_taken: Option<u64>,
    /// The source's last frame, if its filter failed on that.
    pub lost_frame: Option<LostFrame>,
}

impl Batch {
    pub fn of_event(event: Event) -> Self {
        Self {
            events: vec![event],
            ..Self::default()
        }
    }

    pub fn of_skip(skip: Skip) -> Self {
        Self {
            skipped: vec![skip],
            ..Self::default()
        }
    }
}

/// A frame that a filter failed on, and that no event has followed.
#[derive(Clone, Debug)]
pub struct LostFrame {
    /// When the first frame was lost after the last event.
    pub since: Time,
    pub why: String,
}

/// What can become of a process.
#[derive(Debug)]
pub enum ProcessNews {
    /// Its prompt file has been read, and filled in. The text is not masked yet.
    PromptRead { path: PathBuf, text: String },
    /// It has started, with this pid.
    Spawned(u32),
    /// It wrote something that is not an event.
    Alive,
    /// It wrote more than `max_output`.
    OverOutputLimit,
    /// The result of an `Effect::Sample`.
    Sampled(TreeSample),
    /// Its first process has exited, and others remain.
    Lingering,
    /// Its stdout and its stderr have both been read to their ends.
    OutputClosed,
    /// Its whole tree is gone, and its output has been read.
    Ended(Box<Exit>),
}

/// What can become of a command that `exec` runs.
#[derive(Debug)]
pub enum WrappedNews {
    Printed,
    /// The result of an `Effect::SampleWrapped`.
    Sampled(TreeSample),
    Ended(WrappedExit),
}

/// What a watch on an agent's files can find.
#[derive(Debug)]
pub enum FileNews {
    DocumentsChanged,
    LogRead(LogStretch),
    LogFailed(FileFault),
}

/// The state of a subscription's connection.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    Up,
    /// Not connected, and no attempt has failed.
    #[default]
    Down,
    Failed(String),
}

/// What became of an answer.
#[derive(Debug, PartialEq)]
pub enum Delivery {
    Written,
    Failed(String),
    /// The answer could not be stored, so it was not sent.
    Unstored,
}
