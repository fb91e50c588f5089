//! Runs the engine, and performs its effects.
//!
//! The main thread has the engine and the store, and takes one message at a time. A second thread
//! does all waiting on pipes and sockets. Changes are committed first, and only then acted on.
//!
//! `coordinator` routes messages between the parts, and `performer` hands them the effects. Each part owns
//! its state. [`Offline`] and [`Replay`] stand beside it, with engines of their own.

mod batch;
mod caller;
mod checkup;
mod children;
mod clients;
mod clock;
mod config_desk;
mod connections;
mod coordinator;
mod descriptors;
mod diffstats;
mod discovery;
mod documents;
mod driver;
mod enroller;
mod file_watches;
mod filtered;
mod folder_lock;
mod hub;
mod insiders;
mod lane;
mod leftovers;
mod looks;
mod names;
mod offline;
mod own_files;
mod performer;
mod phone_desk;
mod prober;
mod reader;
mod receipts;
mod replay;
mod reports;
mod rule_desk;
mod rule_trials;
mod secrets;
mod sessions;
mod sources;
mod spool;
mod start;
mod storage;
mod subscriptions;
mod tails;
mod test_notice;
mod wake_ups;
mod wrappers;

pub use checkup::Checkup;
pub use clock::Clock;
#[cfg(test)]
pub use documents::entries_of;
pub use leftovers::{Leftovers, end_leftovers};
pub use offline::Offline;
#[cfg(test)]
pub use phone_desk::draw_secrets;
#[cfg(test)]
pub use reader::Reader;
pub use replay::{LogBytes, LogSource, Replay, ReplayWindow, ReplayedRepository, SessionLogs};
pub use secrets::masker_for;
pub use spool::spool;
pub use start::{StartOptions, Started, start};
pub use test_notice::{send_test_notice, try_listening};
