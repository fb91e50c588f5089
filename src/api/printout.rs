//! What a plain program printed, for the caller that waits for it.

use serde::{Deserialize, Serialize};

/// The lines of its stdout and stderr, masked, in the order in which they came.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Printout {
    pub text: String,
    /// How many bytes came before `text`, and were too many to keep.
    pub left_out: u64,
}
