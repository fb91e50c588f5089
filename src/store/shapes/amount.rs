//! Amounts and costs, as JSON numbers.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::{Amount, Cost};
use crate::store::columns::json::Shape;

/// Millionths in one unit.
const ONE: i64 = 1_000_000;

/// Above this many millionths a fraction is dropped: a saturated sum would round up to a number that
/// cannot be read back.
const LARGEST_WITH_FRACTION: u64 = 9_000_000_000_000_000_000;

/// An amount in units: an integer if it is whole, and otherwise a decimal.
#[derive(Default)]
pub struct StoredAmount {
    millionths: i64,
}

impl Serialize for StoredAmount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.millionths % ONE == 0;

        if is_whole || self.millionths.unsigned_abs() > LARGEST_WITH_FRACTION {
            serializer.serialize_i64(self.millionths / ONE)
        } else {
            serializer.serialize_f64(self.millionths as f64 / ONE as f64)
        }
    }
}

impl<'de> Deserialize<'de> for StoredAmount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let units = f64::deserialize(deserializer)?;

        let rounded = (units * ONE as f64).round();
        if rounded.abs() >= i64::MAX as f64 {
            return Err(D::Error::custom("the amount is above 9.2 trillion"));
        }

        // Multiplying as a float would lose the last digits of a large whole number.
        let millionths = if units.fract() == 0.0 {
            (units as i64).saturating_mul(ONE)
        } else {
            rounded as i64
        };

        Ok(Self { millionths })
    }
}

impl Shape for Amount {
    type Stored = StoredAmount;

    fn to_stored(&self) -> StoredAmount {
        StoredAmount {
            millionths: self.millionths(),
        }
    }

    fn from_stored(stored: StoredAmount) -> Self {
        Self::from_millionths(stored.millionths)
    }
}

/// A bare number, or an object of amounts by unit.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or numbers by unit")]
pub enum StoredCost {
    Bare(StoredAmount),
    ByUnit(BTreeMap<String, StoredAmount>),
}

impl Shape for Cost {
    type Stored = StoredCost;

    fn to_stored(&self) -> StoredCost {
        match self {
            Self::Bare(amount) => StoredCost::Bare(amount.to_stored()),
            Self::ByUnit(spend) => StoredCost::ByUnit(spend.to_stored()),
        }
    }

    fn from_stored(stored: StoredCost) -> Self {
        match stored {
            StoredCost::Bare(amount) => Self::Bare(Shape::from_stored(amount)),
            StoredCost::ByUnit(spend) => Self::ByUnit(Shape::from_stored(spend)),
        }
    }
}
