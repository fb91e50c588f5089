//! Reads the models' replies from the logs that agent programs keep of their sessions.
//!
//! None of the logs has a stable format, so a record of an unknown kind is passed over. A reply is
//! written many times, in one log and in its forks, and [`CountedReplies`] counts it once.

mod claude;
mod codex;
mod counted;
mod gemini;
mod identity;
mod pi;
mod reader;
mod recognise;
mod record;
mod reply;
mod skimming;
#[cfg(test)]
mod tests;

pub use counted::CountedReplies;
pub use identity::LogIdentity;
pub use reader::ReplyReader;
pub use recognise::recognise_session_log;
pub use record::BadRecord;
pub use reply::{Families, ModelReply, ReplyId, Speed};
