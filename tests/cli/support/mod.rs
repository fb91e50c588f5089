//! A throw-away home for dogwatch, and ways to wait on what it shows.

mod history;
mod home;
mod process;
mod ran;
mod script;
mod server;
mod strain;
mod terminal;
mod wait;

pub use history::DatedRepository;
pub use home::{BINARY, Home, repository};
pub use nix::sys::signal::Signal;
pub use process::{is_alive, is_stopped, require_program, signal};
pub use ran::Ran;
pub use script::{pause, say};
pub use serde_json::{Value, json};
pub use server::{heard, listen, request, socket};
#[cfg(target_os = "linux")]
pub use strain::{fill_disk, free_disk, limit_files};
pub use strain::{lock_store, open_store};
pub use terminal::Terminal;
pub use wait::{PATIENCE, eventually, until};
