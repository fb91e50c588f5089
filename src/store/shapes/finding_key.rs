//! The entries of the `findings` and `dropped` columns of `documents`.

use serde::{Deserialize, Serialize};

use crate::model::FindingKey;
use crate::store::columns::json::Shape;

/// A finding that a document gives.
#[derive(Serialize, Deserialize)]
pub struct StoredFindingKey {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    id: String,
}

impl Shape for FindingKey {
    type Stored = StoredFindingKey;

    fn to_stored(&self) -> StoredFindingKey {
        let Self { agent, id } = self;

        StoredFindingKey {
            agent: agent.clone(),
            id: id.to_string(),
        }
    }

    fn from_stored(stored: StoredFindingKey) -> Self {
        Self {
            agent: stored.agent,
            id: stored.id.into(),
        }
    }
}
