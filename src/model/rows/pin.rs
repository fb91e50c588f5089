//! What is stored of a pinned file.

use crate::model::ids::AgentName;

/// A pinned file, as it was when it was last accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct PinRow {
    pub agent: AgentName,
    pub path: String,
    pub sha256: String,
    /// Masked, and kept only to show a diff.
    pub text: String,
}
