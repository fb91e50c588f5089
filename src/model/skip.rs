//! Lines that could not be used.

use super::named::named;

/// A line that could not be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Skip {
    /// The cause, and how the line began.
    pub why: String,
    pub subject: SkipSubject,
}

named! {
    /// What a skipped line was meant to be.
    #[derive(Default)]
    SkipSubject {
        /// A pause that was skipped leaves its agent waiting.
        Pause = "pause",
        #[default]
        Other = "other",
    }
}
