//! What an operator's request did, or why it was refused. `present` puts these into words.

use crate::model::{
    AgentName, Cause, Decision, FindingId, PauseId, Problem, Protocol, RuleId, SessionId,
    StoreFailure, limits, words,
};

/// What an operation did.
#[derive(Clone, Debug, PartialEq)]
pub enum Receipt {
    Answered {
        pause: PauseId,
        agent: AgentName,
        decision: Decision,
        sending: Sending,
    },
    Commanded {
        agent: AgentName,
        done: Done,
        /// What keeps an agent that was told to start from doing so.
        hindrance: Option<Cause>,
    },
}

/// When an answer goes to its agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sending {
    AtOnce,
    WhenConnected,
}

/// What a command did to its agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Done {
    Started,
    /// It begins a new session, and leaves this one behind.
    StartedAfresh(SessionId),
    TicksNow,
    /// Ticks never overlap, so one that is asked for during another follows it.
    TicksLater,
    Stopped,
    /// The agent is not our process, so it runs on.
    StoppedFollowing,
    Held,
    /// The agent is not our process, so it is not frozen.
    MarkedHeld,
    Released,
    Forgotten,
    /// The agent is in the config, so a reload brings it back.
    ForgottenUntilReload,
    Said,
    /// It has no process, so one is to go on with its session.
    Reopening,
    Interrupted,
    /// It was only waiting to go on by itself, and no longer will.
    CalledOff,
    Queued(FindingId),
    Dismissed(FindingId),
}

/// Why a request changed nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Answer(AnswerRefusal),
    Command(AgentName, CommandRefusal),
    NoSuchAgent(AgentName),
    BadName(Problem),
    NameInUse(AgentName),
    TooManyAgents,
    ShuttingDown,
    /// An `ask` came back for a pause that is no longer in memory.
    PauseUnknown,
    PauseOverLimit(PauseLimit),
}

/// Why an answer was not taken.
#[derive(Clone, Debug, PartialEq)]
pub enum AnswerRefusal {
    /// No pause has ever had the id that was typed.
    NoSuchPause(String),
    ClosedLongAgo(PauseId),
    /// It was answered already, or has closed otherwise.
    NotOpen(PauseId),
    NoWayBack(PauseId),
    /// A resume must be stored first, and the store fails with this error.
    StoreFailing(StoreFailure),
    /// This agent's protocol cannot carry edited input.
    Uneditable(AgentName),
    /// An option was given, and the pause offers none.
    NoOptions,
    NotAnOption {
        given: String,
        options: Vec<String>,
    },
    /// Several options were given, and the pause takes one.
    TakesOneOption {
        options: Vec<String>,
    },
    /// A bare resume would say nothing.
    NeedsAnswer {
        options: Vec<String>,
    },
    /// An edited value still holds the mask, so its secret cannot be put back.
    HoldsMask,
    /// The input does not fit the pause's schema, in this way.
    BadInput(Problem),
}

/// Why a command was not carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandRefusal {
    Held,
    /// It was begun by `run` under an earlier supervisor, which took its command along.
    CommandUnknown,
    NothingToRun,
    RunningAlready,
    NotOursToStop,
    TakesNoInstructions(Protocol),
    NoWayBack,
    /// Its session is open in a terminal.
    Attached,
    /// Its program has named no session.
    NoSession,
    /// No new process could go on with its session, for this reason.
    NotResumable(Problem),
    /// We know no terminal program that would open its session as it is run.
    NoTerminal,
    /// Its session was discovered, so its process is not ours.
    Discovered,
    /// Its `run` had these variables, and cannot do without them.
    LacksVariables(Vec<String>),
    /// It has spent the dollars of its `run --budget`.
    BudgetUsedUp,
    TooMuchUnsaid,
    InTurn,
    NotInTurn,
    /// One of our gates has frozen it.
    AtGate,
    CannotBeInterrupted,
    NoSuchFinding(FindingId),
    FindingRunning(FindingId),
    FindingBlocked {
        id: FindingId,
        why: String,
    },
    /// The agent works its own queue, so only it can retry this finding.
    NotOurQueue(FindingId),
    /// It is a step of the agent's own plan, which only the agent changes.
    StepOfPlan(FindingId),
}

/// The bound that a new pause would have gone over.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PauseLimit {
    #[error("it is larger than {}", words::size(limits::PAUSE as u64))]
    Size,
    #[error("{0} has {most} open already", most = limits::OPEN_PAUSES_PER_AGENT)]
    OpenOfAgent(AgentName),
    #[error("{} are open already", limits::OPEN_PAUSES)]
    Open,
    #[error("open pauses already hold {}", words::size(limits::OPEN_PAUSE_BYTES as u64))]
    TotalSize,
}

impl PauseLimit {
    /// What the agent and the operator are told of the pause.
    pub fn why_cancelled(&self) -> String {
        format!("a pause was cancelled unseen, because {self}")
    }
}

/// Why a standing rule was not added or removed.
#[derive(Debug, PartialEq)]
pub enum RuleRefusal {
    NoSuchRule(String),
    InConfig(RuleId),
    TooMany,
    HoldsSecret,
    StoreFailing(StoreFailure),
}
