//! What is stored of an agent's `log`.

use crate::model::aliases::{Span, Time};
use crate::model::ids::AgentName;
use crate::model::log_stretch::ErrorLine;

/// How far a log has been read, and the errors that it has lately had.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FollowedLogRow {
    pub agent: AgentName,
    pub path: String,
    pub cursor: String,
    /// Where its last line is.
    pub end: LogPlace,
    pub streaks: Vec<ErrorStreak>,
}

/// Where a line is in its log, by three measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogPlace {
    pub at: Time,
    pub line: u64,
    /// For how long the log had been in use. A long silence counts as a short one.
    pub in_use: Span,
}

/// An error, and how often it has come with no long break.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorStreak {
    /// As it last came.
    pub error: ErrorLine,
    pub count: u64,
    pub first_at: Time,
    pub last: LogPlace,
    /// The most that has lain between one time and the next.
    pub widest_gap: LogGap,
}

/// What lies between two lines, by the same three measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogGap {
    pub time: Span,
    pub lines: u64,
    pub in_use: Span,
}

impl LogPlace {
    pub fn since(self, earlier: Self) -> LogGap {
        LogGap {
            time: self.at - earlier.at,
            lines: self.line.saturating_sub(earlier.line),
            in_use: self.in_use - earlier.in_use,
        }
    }
}

impl LogGap {
    /// Returns the larger of each measure.
    pub fn widened_by(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            lines: self.lines.max(other.lines),
            in_use: self.in_use.max(other.in_use),
        }
    }
}
