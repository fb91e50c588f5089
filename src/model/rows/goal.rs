//! What is stored of a loop's goal.

use crate::model::aliases::Time;
use crate::model::named::named;
use crate::model::words;

/// The last lines of output that are quoted with a result, and how much of each.
const QUOTED_LINES: usize = 3;
const QUOTED_LINE_BYTES: usize = 160;

/// What is known of an agent's `until`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GoalRow {
    pub last: Option<UntilResult>,
    /// A run has ended, and `until` has not answered for it yet.
    pub is_owed: bool,
    /// The pinned files that a run left changed or missing.
    pub changed_pins: Vec<String>,
}

/// One try of an agent's `until`.
#[derive(Clone, Debug, PartialEq)]
pub struct UntilResult {
    pub at: Time,
    pub state: UntilState,
    /// How it ended, for a sentence that begins with its name.
    pub how: String,
    /// The end of its stdout and stderr, masked.
    pub output: String,
}

named! {
    /// What a try of `until` came to.
    UntilState {
        Holds = "holds",
        Fails = "fails",
        /// It could not run, or hung, and so gave no answer.
        Broken = "broken",
        /// It passed, but a pinned file had changed.
        Unproven = "unproven",
    }
}

impl UntilResult {
    /// Returns the last few lines of its output that are not blank, as one line.
    pub fn quote(&self) -> String {
        let lines = self.output.lines().filter(|line| !line.trim().is_empty());
        let newest_first = lines.rev().take(QUOTED_LINES);

        let mut quoted: Vec<String> = newest_first
            .map(|line| words::line(line, QUOTED_LINE_BYTES))
            .collect();
        quoted.reverse();

        quoted.join(" / ")
    }
}
