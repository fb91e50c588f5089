//! A log fed through today's rules, on the log's own clock.

mod log;
mod player;

pub use player::{LogSource, Replay};
