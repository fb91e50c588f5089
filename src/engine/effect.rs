//! What the engine asks to have done.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::notices::{Dispatch, Letter};
use crate::config::{AgentSpec, Endpoint, NoticeFormat, Placeholders, Subscription, Task};
use crate::model::{
    AgentName, Amount, Answer, FileWatchId, Outcome, PauseId, ProcessId, Route, RunId, SessionId,
    Time, WrappedProcess,
};

/// Something to be done outside the engine, once the changes that came with it are stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Launch(Box<Launch>),
    /// Launches a messenger, once the dispatch has been put into words for it.
    Notify {
        launch: Box<Launch>,
        dispatch: Dispatch,
        format: NoticeFormat,
    },
    /// Gets the secrets for one notice on the phone.
    DrawSecrets,
    /// Listens to the topic to which the phone's buttons post, in place of any other.
    ListenForTaps {
        replies: Endpoint,
        /// The id of the last message that was read.
        cursor: Option<String>,
    },
    StopListeningForTaps,
    Signal(ProcessId, Signal),
    /// Tells that what a process left behind is being ended, though it still holds its output.
    OutputCut(ProcessId),
    /// Sends something to whoever is at the end of the route.
    Tell(Route, Order),
    Subscribe {
        agent: AgentName,
        subscription: Box<Subscription>,
        /// Where it left off.
        cursor: Option<String>,
        max_frame: usize,
        max_tail: usize,
    },
    Unsubscribe(AgentName),
    /// Watches the agent's documents and log, in place of any watch that it had.
    WatchFiles {
        id: FileWatchId,
        spec: Arc<AgentSpec>,
        /// Where the last watch left off in the log.
        log_cursor: Option<String>,
    },
    UnwatchFiles(AgentName),
    /// Reads the agent's files, and the repository at `git` if one is given.
    Probe {
        spec: Arc<AgentSpec>,
        git: Option<PathBuf>,
        /// A period whose commits are wanted too.
        past: Option<Range<Time>>,
    },
    /// Finds out whether another process has the agent's session open.
    CheckSession(AgentName),
    /// Gives the agent's session to the terminal that has asked for it, and waits for it to come back.
    HandOver {
        agent: AgentName,
        since: Time,
    },
    /// Looks for flaws in the parts of the config that belong to no agent.
    Inspect,
    /// Finds out what a quiet process tree is waiting for.
    Sample(ProcessId),
    /// The same for a command that `exec` runs.
    SampleWrapped(RunId, WrappedProcess),
    WriteReport {
        since: Time,
        until: Time,
    },
    /// Adds a `stderr` event to the agent's tail.
    Stderr {
        agent: AgentName,
        source: String,
        text: String,
        at: Time,
    },
    /// In a replay: an agent has been judged, perhaps as before.
    Judged(AgentName),
    /// A run has its outcome.
    Finished {
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
        aside: Aside,
    },
    /// An asker's pause is no longer open.
    Closed {
        key: String,
        pause: PauseId,
    },
}

/// What a run gave beside its outcome, which may have been meant as its output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aside {
    Nothing,
    /// Its result has fields that we do not read.
    OtherFields,
    /// It gave no result, and wrote on stderr.
    Stderr,
}

/// What can be done to a process tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Terminate,
    Kill,
    Freeze,
    Thaw,
}

/// What can be sent to an agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// The operator's answer. Its delivery is reported back.
    Answer {
        pause: PauseId,
        token: Value,
        answer: Answer,
    },
    /// Cancels a pause that no operator answered.
    Expire {
        token: Value,
        cancel: Answer,
    },
    Say(String),
    Interrupt,
    CloseInput,
}

/// A process to be started.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub id: ProcessId,
    /// The agent whose tail gets its stderr.
    pub agent: Option<AgentName>,
    pub purpose: Purpose,
    pub task: Task,
    pub run: Option<RunId>,
    /// What marks its lines in the agent's tail.
    pub label: String,
    /// Written to stdin.
    pub input: Option<String>,
    /// What a messenger's request carries.
    pub letter: Option<Box<Letter>>,
    /// Fills in a prompt file.
    pub placeholders: Option<Placeholders>,
    /// The most that it may spend, for an agent that takes a limit of its own.
    pub dollars_left: Option<Amount>,
    pub until_failure: Option<UntilFailure>,
    /// Its input stays open after a result.
    pub is_conversation: bool,
    /// The session that it goes on with, in place of a new one.
    pub session: Option<SessionId>,
}

/// What a run is told of the `until` that failed before it. All of it is masked.
#[derive(Clone, Debug, PartialEq)]
pub struct UntilFailure {
    pub command: String,
    /// How it ended, for a sentence that begins with its name.
    pub how: String,
    pub output: String,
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
    /// Whether the process may outlive the supervisor. A heal may be the very server that was down.
    pub fn is_left_running(&self) -> bool {
        matches!(self, Self::Heal(_))
    }

    /// Its key in the config, if it is one of the commands around a run.
    pub fn helper_name(&self) -> Option<&'static str> {
        match self {
            Self::Before => Some("before"),
            Self::After => Some("after"),
            Self::Until => Some("until"),
            Self::Work
            | Self::Scan(_)
            | Self::Measure(_)
            | Self::Check(_)
            | Self::Heal(_)
            | Self::Notify
            | Self::Report => None,
        }
    }
}
