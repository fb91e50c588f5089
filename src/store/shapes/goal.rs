//! The `goal` column of `agents`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{GoalRow, UntilResult, UntilState};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// What is known of an agent's `until`.
#[derive(Serialize, Deserialize)]
pub struct StoredGoal {
    last: Option<StoredUntilResult>,
    owed: bool,
    changed_pins: Vec<String>,
}

/// The column is `NULL` while nothing is known.
impl Shape for GoalRow {
    type Stored = Option<StoredGoal>;

    fn to_stored(&self) -> Option<StoredGoal> {
        if *self == Self::default() {
            return None;
        }

        let Self {
            last,
            is_owed,
            changed_pins,
        } = self;

        Some(StoredGoal {
            last: last.to_stored(),
            owed: *is_owed,
            changed_pins: changed_pins.clone(),
        })
    }

    fn from_stored(stored: Option<StoredGoal>) -> Self {
        let Some(stored) = stored else {
            return Self::default();
        };

        Self {
            last: Shape::from_stored(stored.last),
            is_owed: stored.owed,
            changed_pins: stored.changed_pins,
        }
    }
}

/// One try of `until`.
#[derive(Serialize, Deserialize)]
pub struct StoredUntilResult {
    at: DateTime<Utc>,
    #[serde(with = "spelling")]
    state: UntilState,
    how: String,
    output: String,
}

impl Shape for UntilResult {
    type Stored = StoredUntilResult;

    fn to_stored(&self) -> StoredUntilResult {
        let Self {
            at,
            state,
            how,
            output,
        } = self;

        StoredUntilResult {
            at: *at,
            state: *state,
            how: how.clone(),
            output: output.clone(),
        }
    }

    fn from_stored(stored: StoredUntilResult) -> Self {
        Self {
            at: stored.at,
            state: stored.state,
            how: stored.how,
            output: stored.output,
        }
    }
}
