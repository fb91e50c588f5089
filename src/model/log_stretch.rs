//! What is made of the lines of an agent's plain-text `log`.

use std::sync::Arc;

use super::aliases::Time;

/// The lines that one look at a log found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogStretch {
    pub entries: Vec<DatedLine>,
    /// Where the next look goes on from.
    pub cursor: String,
}

/// One line that is not blank.
#[derive(Clone, Debug, PartialEq)]
pub struct DatedLine {
    pub at: Time,
    pub error: Option<Arc<ErrorLine>>,
}

/// A line that tells of a failure, masked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorLine {
    /// Its words without their numbers, times and ids. Errors with the same wording are the same.
    pub wording: String,
    pub line: String,
    /// A path that it says is missing, and that is.
    pub missing_path: Option<String>,
    /// Another folder that has that path.
    pub found_in: Option<String>,
    /// A credential that it says was refused, and that is only a stand-in.
    pub placeholder: Option<String>,
}
