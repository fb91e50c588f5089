//! A step of an agent's own plan, in the `session` column of `agents`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{KeptPlanStep, PlanStepState};
use crate::store::columns::json::Shape;

#[derive(Serialize, Deserialize)]
pub struct StoredPlanStep {
    key: String,
    title: String,
    state: StoredPlanStepState,
    added_at: DateTime<Utc>,
    done_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredPlanStepState {
    Queued,
    Running,
    Done,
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

        let state = match state {
            PlanStepState::Queued => StoredPlanStepState::Queued,
            PlanStepState::Running => StoredPlanStepState::Running,
            PlanStepState::Done => StoredPlanStepState::Done,
        };

        StoredPlanStep {
            key,
            title,
            state,
            added_at,
            done_at,
        }
    }

    fn from_stored(stored: StoredPlanStep) -> Self {
        let state = match stored.state {
            StoredPlanStepState::Queued => PlanStepState::Queued,
            StoredPlanStepState::Running => PlanStepState::Running,
            StoredPlanStepState::Done => PlanStepState::Done,
        };

        Self {
            key: stored.key,
            title: stored.title,
            state,
            added_at: stored.added_at,
            done_at: stored.done_at,
        }
    }
}
