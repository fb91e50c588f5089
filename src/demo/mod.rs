//! The demo's config, its two weeks of history, and its stand-in agents.

mod coder;
mod files;
mod history;
mod output;
mod roles;

pub use files::{SUBCOMMAND, set_up};
pub use history::history;
pub use roles::act;
