//! The `standing` column of `metrics`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::amount::StoredAmount;
use crate::model::{Climb, Gain, Ground, MetricStanding};
use crate::store::columns::json::Shape;

/// A metric's best, and its ups and downs since.
#[derive(Serialize, Deserialize)]
pub struct StoredMetricStanding {
    best: StoredAmount,
    best_at: DateTime<Utc>,
    last_gain: Option<StoredGain>,
    climb: Option<StoredClimb>,
    lost_ground: Option<StoredGround>,
    swing: StoredAmount,
}

impl Shape for MetricStanding {
    type Stored = StoredMetricStanding;

    fn to_stored(&self) -> StoredMetricStanding {
        let Self {
            best,
            best_at,
            last_gain,
            climb,
            lost_ground,
            swing,
        } = self;

        StoredMetricStanding {
            best: best.to_stored(),
            best_at: *best_at,
            last_gain: last_gain.to_stored(),
            climb: climb.to_stored(),
            lost_ground: lost_ground.to_stored(),
            swing: swing.to_stored(),
        }
    }

    fn from_stored(stored: StoredMetricStanding) -> Self {
        Self {
            best: Shape::from_stored(stored.best),
            best_at: stored.best_at,
            last_gain: Shape::from_stored(stored.last_gain),
            climb: Shape::from_stored(stored.climb),
            lost_ground: Shape::from_stored(stored.lost_ground),
            swing: Shape::from_stored(stored.swing),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredGain {
    from: StoredAmount,
    to: StoredAmount,
}

impl Shape for Gain {
    type Stored = StoredGain;

    fn to_stored(&self) -> StoredGain {
        let Self { from, to } = self;

        StoredGain {
            from: from.to_stored(),
            to: to.to_stored(),
        }
    }

    fn from_stored(stored: StoredGain) -> Self {
        Self {
            from: Shape::from_stored(stored.from),
            to: Shape::from_stored(stored.to),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredClimb {
    first: StoredAmount,
    foothold: StoredAmount,
    peak: StoredAmount,
    gains: u32,
    steady: bool,
}

impl Shape for Climb {
    type Stored = StoredClimb;

    fn to_stored(&self) -> StoredClimb {
        let Self {
            first,
            foothold,
            peak,
            gains,
            is_steady,
        } = self;

        StoredClimb {
            first: first.to_stored(),
            foothold: foothold.to_stored(),
            peak: peak.to_stored(),
            gains: *gains,
            steady: *is_steady,
        }
    }

    fn from_stored(stored: StoredClimb) -> Self {
        Self {
            first: Shape::from_stored(stored.first),
            foothold: Shape::from_stored(stored.foothold),
            peak: Shape::from_stored(stored.peak),
            gains: stored.gains,
            is_steady: stored.steady,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredGround {
    low: StoredAmount,
    high: StoredAmount,
}

impl Shape for Ground {
    type Stored = StoredGround;

    fn to_stored(&self) -> StoredGround {
        let Self { low, high } = self;

        StoredGround {
            low: low.to_stored(),
            high: high.to_stored(),
        }
    }

    fn from_stored(stored: StoredGround) -> Self {
        Self {
            low: Shape::from_stored(stored.low),
            high: Shape::from_stored(stored.high),
        }
    }
}
