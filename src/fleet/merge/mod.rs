//! Many hosts' summaries as one view, one snapshot and one report. There is no I/O or clock here.

mod agent_line;
mod hosts;
mod known_host;
pub mod rename;
mod report;
mod snapshot;
#[cfg(test)]
mod tests;
mod view;

pub use hosts::Hosts;
pub use known_host::{KnownHost, Shown};
pub use report::report;
pub use snapshot::snapshot;
pub use view::{Fetched, view};
