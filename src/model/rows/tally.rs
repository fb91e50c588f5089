//! The daily totals from which deltas and reports are made.

use chrono::NaiveDate;

use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::ids::AgentName;
use crate::model::named::named;

/// An amount added to a day's total.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub agent: AgentName,
    pub kind: TallyKind,
    /// The metric, unit or action that is counted.
    pub name: String,
    pub day: NaiveDate,
    pub amount: Amount,
}

impl Tally {
    /// Days with totals that the engine holds: a calendar month, and room for some that a clock which
    /// ran ahead has left. The store has the rest.
    pub const DAYS_IN_MEMORY: usize = 45;
}

named! {
    /// What a tally counts.
    TallyKind {
        /// A metric's change.
        Metric = "metric",
        /// What a repository's history gives as a metric's change, on a day before it was first read.
        Past = "past",
        /// Spend in a unit.
        Spend = "spend",
        /// The part of that spend which is an estimate.
        Estimated = "estimated",
        /// The times that spend could not be put in a unit.
        Unknown = "unknown",
        /// Actions that succeeded.
        Done = "done",
        /// Actions that failed.
        Failed = "failed",
        /// Findings that were only reported.
        Reported = "reported",
        /// Pauses that standing rules resumed, under the names of those rules.
        RuleResumed = "rule_resumed",
        RuleCancelled = "rule_cancelled",
    }
}

/// A tally, and when it was counted.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedTally {
    pub at: Time,
    pub tally: Tally,
}
