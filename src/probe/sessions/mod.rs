//! Looks at the sessions that agent programs keep on disk, and at who has them open. It changes none.

mod folders;
mod follower;
#[cfg(test)]
mod fuzz;
mod listing;
mod log;
mod place;
mod reading;
mod records;
mod registry;
#[cfg(test)]
mod tests;
mod writers;

pub use folders::{ProgramFolders, gemini_project_of};
pub use follower::SessionFollower;
pub use listing::{LogListing, list_logs};
pub use place::SessionPlace;
pub use reading::{
    FollowedSession, LogItem, OwnedLog, Resumption, SeenSession, SessionCatalog, SpendCounter,
    TranscriptFile, store_of,
};
pub use records::{LogRecords, Record};
