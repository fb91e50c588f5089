//! Why a key did nothing.

use crate::model::AgentName;

/// Why a key or a paste did nothing, in the words that the operator is shown.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum KeyRefusal {
    #[error("Ignored: other keys came with it. Press the key by itself.")]
    NotAlone,
    #[error("Ignored: that looks like typing. Press a key by itself.")]
    Typing,
    #[error("Ignored: pasted text is not a command.")]
    Pasted,
    #[error("Ignored: that paste is over 1 MiB. Save it as a file, and name the file.")]
    LongPaste,
    #[error("Ignored: `{key}` is not a command. {help} lists the keys.")]
    NoCommand { key: String, help: String },
    #[error("Ignored: `{0}` is not a command. Switch the keyboard to a Latin layout.")]
    OtherLayout(char),
    #[error("Ignored: `{0}` works only in a replay.")]
    OnlyInReplay(String),
    #[error("Ignored: that key does nothing here.")]
    NotHere,

    #[error("Ignored: this has only just appeared. Read it, then press again.")]
    PauseJustAppeared,
    #[error("Ignored: that pause is no longer on screen.")]
    PauseLeftScreen,
    #[error("Ignored: this is no longer {0}, but another agent. Look, then press again.")]
    AgentLeft(AgentName),
    #[error("Enter never answers a pause. Press its key by itself, with the card on screen.")]
    AnswerByEnter,
    #[error("Type more of that command's name, or press Enter again.")]
    HastyCommand,

    #[error("A replay answers nothing.")]
    Replay,
    #[error("This console is read-only.")]
    ReadOnly,
    #[error("Not connected, so nothing can be sent.")]
    NotConnected,

    #[error("No pause is on screen.")]
    NoPause,
    #[error("No pause is on screen. {key} goes to that of {agent}.")]
    PauseIsElsewhere { agent: AgentName, key: String },
    #[error("No pause is on screen. `{0}` shows it.")]
    PauseOutOfSight(String),
    #[error("No other pause is open.")]
    NoOtherPause,
    #[error("No other agent waits for a reply.")]
    NoOtherTurn,
    #[error("No other agent has a fault.")]
    NoOtherFault,
    #[error("There is no agent yet.")]
    NoAgentYet,
    #[error("No agent is selected.")]
    NoAgent,
    #[error("{0} runs in a terminal of its own. Type there.")]
    InOwnTerminal(AgentName),
    #[error("Select a finding first.")]
    NoFinding,
    #[error("This pause has no input to edit. A note can say what to do in its place.")]
    NoInput,
    #[error("This pause has no options.")]
    NoOptions,
    #[error("Some of it is out of sight. Scroll down, then press again.")]
    ProposalUnread,
    #[error("That rule is in the config. Delete it there, then `dogwatch reload`.")]
    RuleInConfig,
    #[error("No command has those words.")]
    NoSuchCommand,
    #[error("It is being started.")]
    StillStarting,
    #[error("There is nothing here to copy.")]
    NothingToCopy,
    #[error("There is nothing more to open here.")]
    NothingToOpen,
    #[error("There is nothing to go back from.")]
    NothingToUndo,
    #[error("That pane has the keys already.")]
    AlreadyThere,
    #[error("There is nothing before this.")]
    AtStart,
    #[error("There is nothing after this.")]
    AtEnd,
}

impl KeyRefusal {
    /// Whether the key only found nowhere to go, which is no fault of the operator's.
    pub fn is_harmless(&self) -> bool {
        matches!(
            self,
            Self::AtStart
                | Self::AtEnd
                | Self::AlreadyThere
                | Self::NothingToUndo
                | Self::NothingToOpen
                | Self::NoOptions
        )
    }
}
