//! Adds up the tokens and dollars in the agent programs' own logs.
//!
//! Each log is read into a `LogSummary`, which the index keeps until the file changes. A summary
//! depends on nothing but its file. Copies, days and prices are worked out afresh each time, so
//! nothing else can make the index stale.

mod collection;
mod commits;
mod copy_filter;
mod counter;
mod found_log;
#[cfg(test)]
mod fuzz;
mod index;
mod packed_replies;
mod parallel;
mod projects;
mod rows;
mod scope;
mod summary;
mod tally;
#[cfg(test)]
mod tests;
mod warnings;

pub use collection::LogCollection;
pub use commits::count_commits;
pub use rows::{Grouping, UsageKey, UsageRow, UsageSum};
pub use scope::{SupervisedSessions, UsageScope};
pub use tally::UsageTally;
pub use warnings::{price_warnings, reading_warnings};
