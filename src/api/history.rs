//! What a console shows of a whole repository's history, wherever in it the replay stands.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryOverview {
    /// The times of the first commit and the last.
    pub from: Time,
    pub to: Time,
    /// The commits that count neither way, since their content could not be read.
    pub unjudged: usize,
    /// Oldest first.
    pub stretches: Vec<BusyworkStretch>,
}

/// Commits in a row that brought nothing new, and were enough to make the agent `spinning`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BusyworkStretch {
    pub from: Time,
    pub to: Time,
    /// Their places in the history.
    pub commits: Range<usize>,
    /// The most often changed first. Empty commits have none.
    pub files: Vec<String>,
}
