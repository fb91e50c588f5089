//! The facts of a report, gathered from the engine and from the store's records of the period.

mod changes;
mod commits;
mod downtime;
mod draft;
mod figures;
mod filings;
mod room;
mod runs;
mod standing;

pub use changes::set_diffstat;
pub use draft::{LastMilestones, ReportDraft};
pub use runs::gist;
