//! One line of an agent's stderr.

use serde::{Deserialize, Serialize};

use super::aliases::Time;

/// One line of a tail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TailLine {
    pub at: Time,
    /// The scanner, action or subprocess that wrote it; empty for the agent itself.
    pub source: String,
    /// Masked, with no control sequences but colours.
    pub text: String,
    /// Lines that fell out of the ring just before this one.
    pub dropped: u64,
}
