//! The `answer` column of `pauses`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Answer, Decision, packed};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// The operator's answer. What was not given is `null`.
#[derive(Serialize, Deserialize)]
pub struct StoredAnswer {
    #[serde(with = "spelling")]
    decision: Decision,
    note: Option<String>,
    option: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    options: Vec<String>,
    #[serde(default, with = "packed::field")]
    input: Option<Value>,
}

impl Shape for Answer {
    type Stored = StoredAnswer;

    fn to_stored(&self) -> StoredAnswer {
        let Self {
            decision,
            note,
            option,
            options,
            input,
        } = self;

        StoredAnswer {
            decision: *decision,
            note: note.clone(),
            option: option.clone(),
            options: options.clone(),
            input: input.clone(),
        }
    }

    fn from_stored(stored: StoredAnswer) -> Self {
        Self {
            decision: stored.decision,
            note: stored.note,
            option: stored.option,
            options: stored.options,
            input: stored.input,
        }
    }
}
