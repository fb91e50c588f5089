//! Finds the sessions that this user runs in other terminals, and follows them.
//!
//! The `Scout` has a thread, on which it reads the programs' folders when they change. It reports to the
//! `DiscoveryDesk` on the main thread, and waits for each reply. Codex's daemon has a task on the I/O
//! thread, whose pauses go by way of the scout, so that they follow the steps that led to them.

mod daemon_link;
mod desk;
mod folder_watch;
mod history;
mod reports;
mod scout;
mod trail;

pub use self::desk::{DeskServices, DiscoveryDesk};
pub use self::reports::ScoutReport;
