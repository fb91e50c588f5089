//! What `exec` tells a supervisor of the command that it runs.

use serde::{Deserialize, Serialize};

use crate::model::{AgentName, WrappedEnd, WrappedProcess};

/// One step in the life of the connection's command. Only `Ended` has a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExecReport {
    Began(ExecStart),
    /// The next of its output, not yet masked. Where both streams go to one place, all is stderr.
    Wrote {
        stdout: String,
        stderr: String,
    },
    Ended(WrappedEnd),
}

/// A command that `exec` has started, or has tried to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExecStart {
    pub agent: AgentName,
    pub cwd: String,
    /// None if it could not start.
    pub process: Option<WrappedProcess>,
}
