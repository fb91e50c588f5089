//! How a process ended, and what it left.

use crate::model::{Amount, Event, Misplaced, NotFound, Outcome, Problem, Span, WrappedEnd};

/// The end of a process, once its whole tree is gone.
#[derive(Debug, Default)]
pub struct Exit {
    pub status: Status,
    /// The last lines of its stderr.
    pub stderr: String,
    pub captured: Captured,
    /// Why a scanner's filter failed on its output, if it did.
    pub filter_failure: Option<String>,
    /// The end of what a script or a plain agent wrote on stdout for people to read, masked.
    pub prose: String,
    /// The folder that it ran in, if it complained of something that the wrong one would explain.
    pub folder: Option<String>,
    /// A path that it failed on, and that another folder has.
    pub misplaced: Option<Misplaced>,
    /// What an `until` or a `before` says that it could not find or run.
    pub not_found: Option<NotFound>,
    /// The error of its model that it printed last, if it failed.
    pub printed_error: Option<Box<Outcome>>,
    /// How long a service that refused a notice has asked to be left alone.
    pub asked_wait: Option<Span>,
}

/// How a process or a request ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    Code(i32),
    Signal(i32),
    /// A request, which has no exit code, and what it was answered with.
    Answered(String),
    RequestFailed(String),
    /// It could not be started, for this reason.
    Unstarted(String),
    /// The keeper died under it.
    #[default]
    Lost,
}

impl Status {
    /// Whether it exited with 0, or its request was answered.
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Code(0) | Self::Answered(_))
    }

    /// Its exit code, if it has one.
    pub fn code(&self) -> Option<i32> {
        let Self::Code(code) = self else {
            return None;
        };

        Some(*code)
    }
}

/// The stdout of a process whose output is read whole at its end.
#[derive(Debug, Default)]
pub enum Captured {
    #[default]
    Nothing,
    /// What a scanner found.
    Scan(Result<Vec<Event>, Problem>),
    /// What a metric's command printed.
    Number(Result<Amount, Problem>),
    /// The end of what a plain agent printed, or of what an `until` or a `before` did, with its stderr.
    Printed(String),
}

/// The end of a command that `exec` ran. All of it is masked.
#[derive(Debug)]
pub struct WrappedExit {
    pub end: WrappedEnd,
    /// The last lines of its stderr.
    pub stderr: String,
    /// The end of its stdout.
    pub prose: String,
    /// The folder that it ran in, if it complained of something that the wrong one would explain.
    pub folder: Option<String>,
    /// A path that it failed on, and that another folder has.
    pub misplaced: Option<Misplaced>,
}
