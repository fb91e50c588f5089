//! A health check.

use super::task::Task;
use crate::config::command::Command;
use crate::model::{AgentName, Span};

/// A command or a request that is tried on a schedule.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub task: Task,
    pub every: Span,
    /// The agent whose verdict it bears on.
    pub agent: Option<AgentName>,
    /// Run when the check fails.
    pub heal: Option<Command>,
}
