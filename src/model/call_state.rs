//! Where a tool call stands.

use super::named;

named! {
    /// How far a call has got.
    CallState {
        Running = "running",
        /// A pause that asks leave for it is open.
        Waiting = "waiting",
        Succeeded = "succeeded",
        Failed = "failed",
        /// The operator cancelled it.
        Cancelled = "cancelled",
        /// Its run ended first.
        Unfinished = "unfinished",
    }
}

impl CallState {
    /// Whether it runs, or will once it has leave.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }
}
