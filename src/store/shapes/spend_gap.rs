//! The `gap` column of `runs`.

use serde::{Deserialize, Serialize};

use crate::model::SpendGap;
use crate::store::columns::json::Shape;

#[derive(Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum StoredSpendGap {
    UnpricedModel { model: String },
    UnnamedModel,
    NothingReported,
}

impl Shape for SpendGap {
    type Stored = StoredSpendGap;

    fn to_stored(&self) -> StoredSpendGap {
        match self.clone() {
            Self::UnpricedModel { model } => StoredSpendGap::UnpricedModel { model },
            Self::UnnamedModel => StoredSpendGap::UnnamedModel,
            Self::NothingReported => StoredSpendGap::NothingReported,
        }
    }

    fn from_stored(stored: StoredSpendGap) -> Self {
        match stored {
            StoredSpendGap::UnpricedModel { model } => Self::UnpricedModel { model },
            StoredSpendGap::UnnamedModel => Self::UnnamedModel,
            StoredSpendGap::NothingReported => Self::NothingReported,
        }
    }
}
