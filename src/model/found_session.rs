//! A session that a person runs in a terminal of their own, as `discover` finds it.

use super::ids::SessionId;
use super::protocol::Protocol;
use super::rows::Identity;

/// What is known of such a session, beside its events.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundSession {
    pub program: Protocol,
    pub id: SessionId,
    /// Its folder, its branch and its first prompt. None of it is masked yet.
    pub identity: Identity,
    pub liveness: Liveness,
}

/// How we know that a session may still be going on.
#[derive(Clone, Debug, PartialEq)]
pub enum Liveness {
    /// Only by when its log was last written.
    LastWritten,
    /// This process has it open.
    Open { pid: u32, state: TerminalState },
}

/// What a program says of itself, in its own list of processes.
#[derive(Clone, Debug, PartialEq)]
pub enum TerminalState {
    Untold,
    Busy,
    /// It waits for a prompt.
    Idle,
    /// It waits for the answer to something, which it may have named.
    Waiting(Option<String>),
    /// Its person has opened a menu, behind which a turn may be going on.
    InMenu,
}

impl Liveness {
    pub fn pid(&self) -> Option<u32> {
        match self {
            Self::LastWritten => None,
            Self::Open { pid, .. } => Some(*pid),
        }
    }

    /// What its program says of it, if it has a live process.
    pub fn state(&self) -> Option<&TerminalState> {
        match self {
            Self::LastWritten => None,
            Self::Open { state, .. } => Some(state),
        }
    }
}
