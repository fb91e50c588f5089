//! Reads sessions from their own logs, as events: live for `discover`, and in order for `replay`.

mod catalog;
mod followed;
mod known_log;
mod latest;
mod log_file;
mod owner;
mod spend;
#[cfg(test)]
mod tests;

pub use self::catalog::{SeenSession, SessionCatalog};
pub use self::followed::{FollowedSession, Resumption};
pub use self::log_file::{LogItem, TranscriptFile};
pub use self::owner::{OwnedLog, store_of};
pub use self::spend::SpendCounter;
