//! Where a metric stands against its own past.

use crate::model::aliases::Time;
use crate::model::amount::Amount;

/// What is remembered of a metric's ups and downs, to tell progress from a rebound.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricStanding {
    /// The value to beat. A refill or a reset puts it back.
    pub best: Amount,
    pub best_at: Time,
    pub last_gain: Option<Gain>,
    pub climb: Option<Climb>,
    /// The values that rebounds have reached and lost again, since the best was set.
    pub lost_ground: Option<Ground>,
    /// The furthest that it has fallen back from a rebound, since the best was set.
    pub swing: Amount,
}

/// One move of a metric, the right way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gain {
    pub from: Amount,
    pub to: Amount,
}

/// Gains that fall short of the best, each further than the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Climb {
    /// Where its first gain led.
    pub first: Amount,
    /// Where it stood before its latest gain. A fall past this ends it.
    pub foothold: Amount,
    pub peak: Amount,
    pub gains: u32,
    /// It has shown itself to be more than a rebound.
    pub is_steady: bool,
}

/// A range of values, with both its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub low: Amount,
    pub high: Amount,
}

impl MetricStanding {
    /// Returns the standing of a metric that has had this value since `at`, and no other.
    pub fn new(value: Amount, at: Time) -> Self {
        Self {
            best: value,
            best_at: at,
            last_gain: None,
            climb: None,
            lost_ground: None,
            swing: Amount::ZERO,
        }
    }
}

impl Ground {
    pub fn between(one: Amount, other: Amount) -> Self {
        Self {
            low: one.min(other),
            high: one.max(other),
        }
    }

    /// Returns the smallest range that covers both.
    pub fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn width(self) -> Amount {
        self.high - self.low
    }

    pub fn contains(self, value: Amount) -> bool {
        (self.low..=self.high).contains(&value)
    }
}
