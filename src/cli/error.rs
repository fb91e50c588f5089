//! How a command ends when it does not say yes, and the exit code for each way.

use std::io;
use std::process::ExitCode;

use crate::api::Reply;
use crate::config::ConfigError;
use crate::model::Problem;

/// Refused, cancelled, or a problem was found.
const EXIT_NO: u8 = 1;

/// Bad usage or config.
const EXIT_USAGE: u8 = 2;

const EXIT_NO_SUPERVISOR: u8 = 3;

/// The remedy for a supervisor that this command cannot talk to.
pub const RESTART_HELP: &str = "`dogwatch down`, then `dogwatch up`";

pub type CommandResult<T = ()> = Result<T, CommandError>;

/// Why a command did not say yes.
#[derive(Debug)]
pub enum CommandError {
    /// It was refused or cancelled, or it failed.
    No(Problem),
    /// The arguments or the config are wrong.
    Usage(Problem),
    NoSupervisor(Problem),
    /// A check found trouble, and has printed it already.
    CheckFailed,
    /// A check had only the store to go by, and has said so already.
    CheckWithoutSupervisor,
    /// Whoever was reading our output has what they wanted.
    ClosedPipe,
}

impl CommandError {
    /// Returns a [`Self::No`] that has no remedy.
    pub fn no(what: impl Into<String>) -> Self {
        Self::No(Problem::new(what))
    }

    /// Returns a [`Self::Usage`] with its remedy.
    pub fn usage(what: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Usage(Problem::new(what).with_help(help))
    }

    /// Returns the error for a reply that is not the one that was hoped for.
    pub fn from_reply(reply: Reply) -> Self {
        if let Reply::Refused(problem) = reply {
            return Self::No(problem);
        }

        if let Reply::BadConfig(problem) = reply {
            return Self::Usage(problem);
        }

        Self::No(Problem::new("the supervisor's reply made no sense").with_help(RESTART_HELP))
    }

    /// Returns what is left to tell the operator, if anything.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::No(problem) | Self::Usage(problem) | Self::NoSupervisor(problem) => Some(problem),
            Self::CheckFailed | Self::CheckWithoutSupervisor | Self::ClosedPipe => None,
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::No(_) | Self::CheckFailed => EXIT_NO.into(),
            Self::Usage(_) => EXIT_USAGE.into(),
            Self::NoSupervisor(_) | Self::CheckWithoutSupervisor => EXIT_NO_SUPERVISOR.into(),
            Self::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl From<io::Error> for CommandError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::no(error.to_string())
        }
    }
}

impl From<ConfigError> for CommandError {
    fn from(mistake: ConfigError) -> Self {
        Self::Usage(mistake.into())
    }
}

impl From<anyhow::Error> for CommandError {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast::<ConfigError>() {
            Ok(mistake) => mistake.into(),
            Err(other) => Self::no(format!("{other:#}")),
        }
    }
}
