//! Many hosts' summaries as one view, one snapshot and one report. There is no I/O or clock here.

mod agent_line;
mod clock;
#[cfg(test)]
mod clock_tests;
mod hosts;
mod known_host;
pub mod rename;
mod report;
mod retime;
mod snapshot;
mod stored;
#[cfg(test)]
mod tests;
mod view;

pub use clock::ClockReading;
pub use hosts::Hosts;
#[cfg(test)]
pub use known_host::KnownHost;
pub use known_host::Shown;
pub use report::report;
pub use snapshot::snapshot;
pub use stored::{HostAnswer, StoredSummary, hosts_of};
pub use view::{Fetched, view};
