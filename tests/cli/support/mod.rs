//! A throw-away home for dogwatch, and ways to wait on what it shows.

mod history;
mod home;
#[cfg(target_os = "linux")]
mod limits;
mod process;
mod ran;
mod script;
mod server;
mod session_log;
mod store;
mod terminal;
mod wait;

pub use history::DatedRepository;
pub use home::{BINARY, Home, repository};
#[cfg(target_os = "linux")]
pub use limits::{FormerLimit, Limit, fill_disk, free_disk, set_limit};
pub use nix::sys::signal::Signal;
pub use process::{is_alive, is_stopped, require_program, signal};
pub use ran::Ran;
pub use script::{pause, say};
pub use serde_json::{Value, json};
pub use server::{heard, listen, request, socket};
pub use session_log::{ClaudeSession, log_of};
pub use store::{lock_store, open_store};
pub use terminal::Terminal;
pub use wait::{PATIENCE, eventually, until, until_within};
