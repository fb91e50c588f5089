//! A command that `exec` runs. It is its caller's process, which a supervisor only watches.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Where such a command can be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrappedProcess {
    pub pid: u32,
    /// The process that passes its output on.
    pub relay_pid: u32,
    /// Some of its output goes straight to a terminal or a device, so its silence proves nothing.
    pub has_unseen_output: bool,
}

/// How such a command ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WrappedEnd {
    Code(i32),
    Signal(i32),
    TimedOut(Duration),
    /// It could not be started, for this reason.
    Unstarted(String),
    /// It exited with 0, and its output could not be written, for this reason.
    OutputLost(String),
    /// `exec` was killed before it could say.
    Lost,
}
