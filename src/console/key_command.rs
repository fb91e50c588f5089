//! What a key can do.

use crate::api::Seek;

/// What a key does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyCommand {
    Guarded(GuardedCommand),
    /// A control of a replay. Outside one, its key is no command.
    Replay(Seek),

    Note,
    Edit,
    Choose,
    PreviousPause,
    NextPause,
    Instruct,
    NewAgent,

    Sort,
    Wrap,
    Left,
    Right,

    Down,
    Up,
    Top,
    Bottom,
    PageUp,
    PageDown,
    NextPane,
    PreviousPane,
    /// Has one key for each pane, in the panes' order.
    Pane,
    Open,
    Back,
    Zoom,
    Filter,

    Copy,
    Commands,
    Help,
    Suspend,
    Quit,
}

/// A command on a pause, an agent or a finding, or one that leads away from the card.
/// Its key counts only when it is pressed alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardedCommand {
    Resume,
    Cancel,
    ProposeRule,
    ListRules,
    Hold,
    Stop,
    Start,
    Interrupt,
    Attach,
    Diff,
    Forget,
    Discover,
    NextTurn,
    NextFault,
    Retry,
    Dismiss,
}

impl KeyCommand {
    pub const RESUME: Self = Self::Guarded(GuardedCommand::Resume);
    pub const CANCEL: Self = Self::Guarded(GuardedCommand::Cancel);

    pub fn answers_pause(self) -> bool {
        self == Self::RESUME || self == Self::CANCEL
    }
}

impl GuardedCommand {
    /// Whether it changes nothing but what the console shows.
    pub fn only_looks(self) -> bool {
        matches!(
            self,
            Self::Diff | Self::ListRules | Self::NextTurn | Self::NextFault
        )
    }
}
