//! What the engine is there for, and so whether it may start anything.

/// What an engine is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Live,
    /// Shows a store that no supervisor is serving.
    Offline,
    /// Follows a log on the log's own clock.
    Replay,
}

/// What an engine is doing. A live one goes from `Standby` to `Up` to `Closing`, and never back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    /// It serves `run`, `watch` and `emit`, and the config's agents have not been started.
    Standby,
    /// The config's agents, checks and reports have been started.
    Up,
    /// It is waiting for its last processes to end.
    Closing,
    Offline,
    Replay,
}

impl Duty {
    /// What a new engine begins with.
    pub fn first(mode: Mode) -> Self {
        match mode {
            Mode::Live => Self::Standby,
            Mode::Offline => Self::Offline,
            Mode::Replay => Self::Replay,
        }
    }

    /// Whether anything new may be started.
    pub fn acts(self) -> bool {
        match self {
            Self::Standby | Self::Up => true,
            Self::Closing | Self::Offline | Self::Replay => false,
        }
    }

    /// Whether a supervisor stores and performs what the engine decides.
    pub fn is_live(self) -> bool {
        match self {
            Self::Standby | Self::Up | Self::Closing => true,
            Self::Offline | Self::Replay => false,
        }
    }
}
