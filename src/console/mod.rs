//! The terminal console. It holds two channels, and does no other I/O than the terminal's.
//!
//! Each of the `panes` owns its state, keys, hints and drawing, and reads what is shared from the `scene`.
//! `coordinator` routes keys, replies and time to them, to the `overlays`, the `guard` and the `messages`. It lends
//! these to `navigator` for a move, to `composer` for an editor and to `commander` for an operation. `screen` gives
//! each pane its place, and `terminal` does the I/O.

mod bindings;
mod channel;
mod commander;
mod composer;
mod coordinator;
mod errand;
mod focus;
mod guard;
mod input_reader;
mod intent;
mod key_command;
mod key_refusal;
mod keys;
mod messages;
mod navigator;
mod options;
mod overlays;
mod pane_id;
mod panes;
mod scene;
mod screen;
mod selected;
mod step;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod upstream;
mod widgets;

pub use channel::{Channels, ConsoleOrder, Incoming, Standing};
pub use errand::{
    AttachEnd, DiffSubject, DiscoverSwitch, Errand, ErrandResult, NewAgent, NewAgentField,
    ShownDiff, StartProblem, StartedAgent,
};
pub use keys::Keys;
pub use options::{DEMO_LABEL, Options};
pub use terminal::run;
pub use theme::Theme;
