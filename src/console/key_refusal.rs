//! Why a key did nothing.

/// Why a key or a paste did nothing, in the words that the operator is shown.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum KeyRefusal {
    #[error("Ignored: other keys came with it. Press the key by itself.")]
    NotAlone,
    #[error("Ignored: that looks like typing. Press a key by itself.")]
    Typing,
    #[error("Ignored: pasted text is not a command.")]
    Pasted,
    #[error("Ignored: this pause has only just appeared. Read it, then press again.")]
    PauseJustAppeared,
    #[error("Ignored: that pause is no longer on screen.")]
    PauseLeftScreen,

    #[error("A replay answers nothing.")]
    Replay,
    #[error("This console is read-only.")]
    ReadOnly,
    #[error("Not connected, so nothing can be sent.")]
    NotConnected,

    #[error("No pause is on screen.")]
    NoPause,
    #[error("No agent is selected.")]
    NoAgent,
    #[error("Select a finding first.")]
    NoFinding,
    #[error("This pause has no input to edit.")]
    NoInput,
    #[error("This pause has no options.")]
    NoOptions,
}
