//! What is stored of a health check.

use crate::model::aliases::Time;

/// The latest result of a health check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckRow {
    pub name: String,
    /// `None` until it has run.
    pub ok: Option<bool>,
    pub detail: Option<String>,
    pub checked_at: Option<Time>,
    pub failing_since: Option<Time>,
    /// What went wrong with its `heal`.
    pub heal_fault: Option<String>,
    /// Whether the last notice of it that arrived was of its failure.
    pub told_failing: bool,
}
