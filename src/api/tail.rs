//! The end of an agent's stderr.

use serde::{Deserialize, Serialize};

use crate::model::{AgentName, RunId, TailLine};

/// Which lines of stderr are wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TailQuery {
    pub agent: AgentName,
    /// One run's stderr, in place of the agent's latest.
    pub run: Option<RunId>,
    /// At most this many, from the end.
    pub lines: usize,
    /// Only what came after this cursor, and only whole lines.
    pub after: Option<u64>,
}

/// Lines of stderr, with the query that they answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tail {
    pub query: TailQuery,
    pub lines: Vec<TailLine>,
    /// The `after` that asks for what follows these lines.
    pub cursor: u64,
}
