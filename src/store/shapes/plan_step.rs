//! A step of an agent's own plan, in the `session` column of `agents`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{KeptPlanStep, PlanStepState};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

#[derive(Serialize, Deserialize)]
pub struct StoredPlanStep {
    key: String,
    title: String,
    #[serde(with = "spelling")]
    state: PlanStepState,
    added_at: DateTime<Utc>,
    done_at: Option<DateTime<Utc>>,
}

impl Shape for KeptPlanStep {
    type Stored = StoredPlanStep;

    fn to_stored(&self) -> StoredPlanStep {
        let Self {
            key,
            title,
            state,
            added_at,
            done_at,
        } = self.clone();

        StoredPlanStep {
            key,
            title,
            state,
            added_at,
            done_at,
        }
    }

    fn from_stored(stored: StoredPlanStep) -> Self {
        Self {
            key: stored.key,
            title: stored.title,
            state: stored.state,
            added_at: stored.added_at,
            done_at: stored.done_at,
        }
    }
}
