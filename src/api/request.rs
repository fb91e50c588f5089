//! What a command or a console can ask of a supervisor.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::emission::Emission;
use super::exec::ExecReport;
use super::query::Query;
use super::rule::RuleRequest;
use super::tail::TailQuery;
use crate::model::{
    AgentName, Amount, Environment, MidTurn, Operation, PauseId, Period, Protocol, Question,
    SessionId, ToolCall, WarningTopic, Watch,
};

/// One line from a client. It gets one reply, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Shuts the supervisor down. It is spelt `"down"` in every version.
    Down,

    /// Asks for replies in this version of the link, which the greeting has offered. It has no reply.
    Speak(u32),

    /// Starts the configured agents, in the caller's environment.
    Up(UpRequest),

    /// Gives the caller's variables, so that the secrets among them are masked. It has no reply.
    Learn(Environment),

    /// Reads the config again. The path serves if the supervisor has no config yet.
    Reload(Option<PathBuf>),

    /// Starts an agent that is not in the config.
    Run(Box<RunRequest>),
    /// Stops the run that the caller waits for. The reply is that run's last.
    Abandon,
    /// Tells of a command that the caller runs itself.
    Exec(ExecReport),

    /// Subscribes to an agent that runs elsewhere.
    Watch(Box<WatchRequest>),

    /// Has this user's other sessions listed, from the folders that these variables name; or with none,
    /// no longer.
    Discover(Option<Environment>),
    /// Asks for the sessions that `discover` has listed.
    ListedSessions,
    /// Answers a pause, or acts on an agent.
    Operate {
        operation: Operation,
        /// What the operator used, for the log.
        via: String,
    },

    /// Lists or changes the standing rules. The reply has those that it is about.
    Rules(RuleRequest),

    /// Offers the caller's variables to an agent whose own went with an earlier supervisor. It has no reply.
    Lend { agent: AgentName, env: Environment },
    /// Asks for an agent's session, to open in the caller's terminal. The caller has locked it.
    Attach(AttachRequest),
    /// Raises a pause, or takes up the one that `key` raised before, and replies when it closes.
    Ask(AskRequest),

    /// Says that the answer to a pause was taken, for an asker that `confirms_delivery`.
    ConfirmDelivery(PauseId),

    /// Delivers events.
    Emit(Emission),

    /// Takes in the events that were spooled while no supervisor ran.
    Unspool,

    /// Asks for everything that `status --json` prints.
    Snapshot,

    /// Asks for the snapshot without its findings.
    Summary,

    /// Asks for the snapshot, with each remedy's command as the fleet takes it for an agent of `host`.
    SnapshotForFleet { host: String },

    /// Asks for the same without its findings.
    SummaryForFleet { host: String },

    /// Asks for a snapshot with nothing but the agent's pauses that are open, or answered and not yet
    /// delivered. It costs the same however many agents there are.
    PendingPauses(AgentName),

    /// Asks for the figures of a period.
    Report(Period),

    /// Has what an agent's run has changed since the last look noted in the state folder, for `diff`.
    PreviewChanges(AgentName),

    /// Asks for the end of an agent's stderr.
    Tail(TailQuery),

    /// Asks for a view now, and again whenever it changes, until the next request of this kind.
    FollowView(Query),

    /// Asks for a tail now, and again whenever it changes, until the next request of this kind.
    FollowTail(TailQuery),

    /// Moves a replay.
    Seek(Seek),

    /// Sets a warning, or without `text` clears it. It has no reply.
    Warn {
        topic: WarningTopic,
        text: Option<String>,
    },

    /// Asks whether a warning stands on this topic.
    HasWarning(WarningTopic),

    /// Stores how far a reader of the log has got.
    Bookmark { name: String, value: String },
}

/// A request to start the configured agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UpRequest {
    pub config: Option<PathBuf>,
    /// The caller's variables.
    pub env: Environment,
    /// Whether to read the config again if its agents are started already.
    pub refresh: bool,
}

/// A request to subscribe to an agent that is not in the config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WatchRequest {
    pub name: AgentName,
    /// The caller chose the name. One that it did not choose gets a number if another source has it.
    pub is_named: bool,
    pub watch: Watch,
    /// The caller's variables.
    pub env: Environment,
}

/// A script's or a hook's request for a pause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskRequest {
    /// Chosen by the asker, so that it can find its pause after a restart.
    pub key: String,
    pub agent: AgentName,
    pub question: Box<Question>,
    /// The question's own, which its JSON leaves out.
    pub tool_call: Option<Box<ToolCall>>,
    /// The same goes for these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub option_aliases: BTreeMap<String, String>,
    /// The caller has asked before, and lost its connection.
    pub again: bool,
    /// The caller only passes the answer on, so it is not delivered until that is confirmed.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub confirms_delivery: bool,
}

/// What `dogwatch attach` was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttachRequest {
    pub agent: AgentName,
    pub mid_turn: MidTurn,
    /// What the operator used, for the log.
    pub via: String,
}

/// What `dogwatch run` was given.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jq: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Duration>,
    /// Where the prompt is read anew for each run of a loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt_file: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// Dollars for the agent's whole life.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<Amount>,
    /// A session that was begun elsewhere, to go on with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionId>,
}

/// The controls of a replay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seek {
    /// Plays, or stops playing.
    Toggle,
    Step,
    Faster,
    Slower,
    NextMoment,
    Rewind,
}
