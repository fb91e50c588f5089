//! The `budget` column of `own_budgets`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::amount::StoredAmount;
use crate::model::BudgetUpdate;
use crate::store::columns::json::Shape;

/// What an agent last said of its own budget. What it did not say is left out.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredBudgetUpdate {
    name: String,
    limit: StoredAmount,
    #[serde(skip_serializing_if = "Option::is_none")]
    used: Option<StoredAmount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resets_at: Option<DateTime<Utc>>,
}

impl Shape for BudgetUpdate {
    type Stored = StoredBudgetUpdate;

    fn to_stored(&self) -> StoredBudgetUpdate {
        let Self {
            name,
            limit,
            used,
            unit,
            window,
            resets_at,
        } = self;

        StoredBudgetUpdate {
            name: name.clone(),
            limit: limit.to_stored(),
            used: used.to_stored(),
            unit: unit.clone(),
            window: window.clone(),
            resets_at: *resets_at,
        }
    }

    fn from_stored(stored: StoredBudgetUpdate) -> Self {
        Self {
            name: stored.name,
            limit: Shape::from_stored(stored.limit),
            used: Shape::from_stored(stored.used),
            unit: stored.unit,
            window: stored.window,
            resets_at: stored.resets_at,
        }
    }
}
