//! What a supervisor sends back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::pause::PauseEntry;
use super::printout::Printout;
use super::report::Report;
use super::rule::RuleEntry;
use super::snapshot::Snapshot;
use super::tail::Tail;
use super::view::View;
use crate::model::{AgentName, Answer, Environment, Outcome, Problem, RunId, SessionId};

/// One line from the supervisor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The first line of every connection. Every version reads it.
    Hello {
        version: String,
        /// The version of the requests and replies, until the client asks for another.
        link: u32,
        pid: u32,
        /// The newest version that it may ask for. The first release offers no other.
        #[serde(skip_serializing_if = "Option::is_none")]
        newest_link: Option<u32>,
    },

    /// The request was carried out. The text tells the operator so.
    Done(String),

    Refused(Problem),

    /// The config has a mistake, and was not taken.
    BadConfig(Problem),

    /// A `run` or a `watch` has begun, under this name.
    Started {
        agent: AgentName,
    },

    /// Something that a caller who waits for a run should know meanwhile.
    Notice(String),
    /// What the plain program that the caller waits for has printed. `Finished` follows.
    Printed(Printout),
    /// The run that the caller waited for has ended.
    Finished {
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
    },

    /// The pause that the caller raised has closed, with or without an answer.
    Closed {
        pause: Box<PauseEntry>,
        answer: Option<Answer>,
    },

    /// An emission is stored, but for the lines that were skipped for these reasons.
    Emitted {
        skipped: Vec<String>,
    },

    /// An `attach` would end a turn, and has not been told that it may.
    InTurn,
    /// The session is the caller's, until it lets go of its lock.
    Terminal(Box<TerminalCommand>),
    HasWarning(bool),
    /// Whether `discover` is now on. If so, the sessions that are going on have been listed.
    Discovering(bool),
    ListedSessions(Vec<ListedSession>),
    Rules(Vec<RuleEntry>),
    Snapshot(Box<Snapshot>),
    Report(Box<Report>),
    View(Box<View>),
    Tail(Tail),
}

/// A session that `discover` has listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedSession {
    pub agent: AgentName,
    pub session: SessionId,
    pub pid: Option<u32>,
}

/// What opens a session in its program's own terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerminalCommand {
    pub session: SessionId,
    pub argv: Vec<String>,
    pub cwd: PathBuf,
    pub env: Environment,
}

impl Reply {
    /// Whether it comes unasked, and version 1 has no word for it.
    pub fn is_unknown_to_version_1(&self) -> bool {
        matches!(self, Self::Notice(_) | Self::Printed(_))
    }

    /// Returns this reply as version 1 spells it, if that differs. It has a problem's help in its text.
    pub fn in_version_1(&self) -> Option<Self> {
        let as_text = |problem: &Problem| Problem::new(problem.to_string());

        if let Self::Refused(problem) = self {
            Some(Self::Refused(as_text(problem)))
        } else if let Self::BadConfig(problem) = self {
            Some(Self::BadConfig(as_text(problem)))
        } else {
            None
        }
    }
}

impl From<Result<String, Problem>> for Reply {
    fn from(result: Result<String, Problem>) -> Self {
        match result {
            Ok(text) => Self::Done(text),
            Err(problem) => Self::Refused(problem),
        }
    }
}
