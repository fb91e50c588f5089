//! Follows what an agent changes in its repository, committed or not, and keeps it for `diff`.
//!
//! A look takes a snapshot of each checkout, and compares it with the last. All that it writes goes into the agent's
//! archive in the state folder.

mod archive;
mod checkout;
mod commits;
mod delta;
mod diff;
mod error;
mod filters;
#[cfg(test)]
mod fuzz;
mod journal;
mod ledger;
mod listing;
mod measure;
mod net;
mod place_move;
mod prune;
mod record;
mod snapshot;
mod survey;
mod switch;
#[cfg(test)]
mod tests;
mod vault;
mod watch;
mod worktrees;

pub use checkout::root_around;
pub use diff::{DiffForm, DiffSection, KeptChanges, diffstat};
pub use net::DiffRange;
pub use prune::AgentState;
pub use record::preview_changes;
pub use survey::{LatestRun, LookContext};
pub use watch::Repositories;
