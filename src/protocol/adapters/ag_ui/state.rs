//! The state that an AG-UI agent shares with its client, and expects back with each run.

use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{limits, packed};
use crate::protocol::json::Loose;

/// The most values that a state may have for a delta to be applied, which takes them all unpacked.
const MOST_VALUES: usize = 200_000;

/// The agent's state, as its snapshots and deltas have left it.
pub struct SharedState {
    value: Value,
}

/// Why a delta was not applied.
#[derive(Debug, thiserror::Error)]
pub enum BadDelta {
    #[error("it is no JSON Patch: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it does not fit the state: {0}")]
    Misfit(#[from] json_patch::PatchError),
    #[error("the state would be too large")]
    TooLarge,
}

impl Default for SharedState {
    fn default() -> Self {
        Self { value: json!({}) }
    }
}

impl SharedState {
    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn replace(&mut self, snapshot: &Value) {
        self.value = snapshot.clone();
    }

    /// Applies all of a JSON Patch, or none of it.
    pub fn apply(&mut self, delta: &Value) -> Result<(), BadDelta> {
        let (Some(mut values), Some(_)) = (count(&self.value), count(delta)) else {
            return Err(BadDelta::TooLarge);
        };

        let delta = packed::unpacked(delta);
        let operations = Vec::<PatchOperation>::deserialize(&*delta)?;
        let mut next = packed::unpacked(&self.value).into_owned();
        let mut added_bytes = 0;

        for (operation, written) in operations.into_iter().zip(delta.items()) {
            // A few copies of the state into itself would fill memory, so each is measured first.
            let source = written["from"].as_str().and_then(|from| next.pointer(from));
            let place = written["path"].text().matches('/').count();

            for added in source.into_iter().chain(written.get("value")) {
                added_bytes += added.to_string().len();
                values += count(added).unwrap_or(2 * MOST_VALUES);

                // What a delta replaces is counted twice.
                let is_too_much = added_bytes > limits::AG_UI_STATE || values > 2 * MOST_VALUES;
                if is_too_much || place + depth(added) > packed::NESTING {
                    return Err(BadDelta::TooLarge);
                }
            }

            json_patch::patch(&mut next, &[operation])?;
        }

        if next.to_string().len() > limits::AG_UI_STATE || count(&next).is_none() {
            return Err(BadDelta::TooLarge);
        }

        self.value = next;
        Ok(())
    }
}

/// Returns how many values it holds, unless they are too many.
fn count(value: &Value) -> Option<usize> {
    packed::count_values(&packed::text(value), MOST_VALUES)
}

fn depth(value: &Value) -> usize {
    let deepest_inside = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => return 0,
    };

    1 + deepest_inside.unwrap_or(0)
}
