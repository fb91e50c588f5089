//! What a supervisor sends back.

use serde::{Deserialize, Serialize};

use super::pause::PauseEntry;
use super::report::Report;
use super::snapshot::Snapshot;
use super::tail::Tail;
use super::view::View;
use crate::model::{AgentName, Answer, Outcome, Problem, RunId};

/// One line from the supervisor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The first line of every connection, the same in every version.
    Hello {
        version: String,
        /// The version of the requests and replies.
        link: u32,
        pid: u32,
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

    HasWarning(bool),
    Snapshot(Box<Snapshot>),
    Report(Box<Report>),
    View(Box<View>),
    Tail(Tail),
}

impl From<Result<String, Problem>> for Reply {
    fn from(result: Result<String, Problem>) -> Self {
        match result {
            Ok(text) => Self::Done(text),
            Err(problem) => Self::Refused(problem),
        }
    }
}
