//! The `watch` column of `agents`.

use serde::{Deserialize, Serialize};

use crate::model::{Protocol, Watch};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// A subscription. Each header is an array of its name and value.
#[derive(Serialize, Deserialize)]
pub struct StoredWatch {
    source: String,
    #[serde(with = "spelling")]
    protocol: Protocol,
    headers: Vec<(String, String)>,
}

impl Shape for Watch {
    type Stored = StoredWatch;

    fn to_stored(&self) -> StoredWatch {
        let Self {
            source,
            protocol,
            headers,
        } = self;

        StoredWatch {
            source: source.clone(),
            protocol: *protocol,
            headers: headers.clone(),
        }
    }

    fn from_stored(stored: StoredWatch) -> Self {
        Self {
            source: stored.source,
            protocol: stored.protocol,
            headers: stored.headers,
        }
    }
}
