//! The `gap` column of `runs`.

use serde::{Deserialize, Serialize};

use crate::model::SpendGap;
use crate::store::columns::json::Shape;

#[derive(Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum StoredSpendGap {
    NoPrice { model: String },
    NoModel,
    NoReport,
}

impl Shape for SpendGap {
    type Stored = StoredSpendGap;

    fn to_stored(&self) -> StoredSpendGap {
        match self.clone() {
            Self::NoPrice { model } => StoredSpendGap::NoPrice { model },
            Self::NoModel => StoredSpendGap::NoModel,
            Self::NoReport => StoredSpendGap::NoReport,
        }
    }

    fn from_stored(stored: StoredSpendGap) -> Self {
        match stored {
            StoredSpendGap::NoPrice { model } => Self::NoPrice { model },
            StoredSpendGap::NoModel => Self::NoModel,
            StoredSpendGap::NoReport => Self::NoReport,
        }
    }
}
