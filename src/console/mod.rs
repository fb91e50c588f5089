//! The terminal console. It holds two channels, and does no other I/O than the terminal's.
//!
//! `coordinator` routes keys, replies and time to the parts that own the state: `upstream`, `selection`, `focus`,
//! `stderr_tail`, `guard`, `drafts`, `overlays` and `messages`. It lends them to `navigator` for a move, to `composer`
//! for an editor and to `commander` for an operation. `draw` only reads them, and `terminal` does the I/O.

mod action;
mod bindings;
mod channel;
mod clipboard;
mod commander;
mod composer;
mod coordinator;
mod drafts;
mod draw;
mod drawn;
mod editor;
mod focus;
mod guard;
mod intent;
mod key_refusal;
mod keys;
mod messages;
mod navigator;
mod options;
mod overlays;
mod pane;
mod selected;
mod selection;
mod stderr_tail;
mod step;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod upstream;

pub use channel::{Channels, Incoming, Standing};
pub use keys::Keys;
pub use options::Options;
pub use terminal::run;
pub use theme::Theme;
