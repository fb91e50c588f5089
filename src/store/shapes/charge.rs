//! An entry in the `recent` column of `ledgers`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::amount::StoredAmount;
use crate::model::Charge;
use crate::store::columns::json::Shape;

/// An array of the charge's time and its amount.
#[derive(Serialize, Deserialize)]
pub struct StoredCharge(DateTime<Utc>, StoredAmount);

impl Shape for Charge {
    type Stored = StoredCharge;

    fn to_stored(&self) -> StoredCharge {
        let Self { at, amount } = self;

        StoredCharge(*at, amount.to_stored())
    }

    fn from_stored(StoredCharge(at, amount): StoredCharge) -> Self {
        Self {
            at,
            amount: Shape::from_stored(amount),
        }
    }
}
