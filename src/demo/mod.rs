//! The demo's config, its two weeks of history, and its stand-in agents.

mod claude;
mod files;
mod history;
mod output;
mod repository;
mod roles;
mod work_loops;

pub use files::{keep_conversations_open, set_up};
pub use history::record_history;
pub use roles::{SUBCOMMAND, act};
