//! The `tokens` column of `session_totals`.

use serde::{Deserialize, Serialize};

use crate::model::{CacheWrites, Tokens};
use crate::store::columns::json::Shape;

/// A count for each kind of token.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredTokens {
    input: u64,
    cached: u64,
    output: u64,
    written_5m: u64,
    written_1h: u64,
}

impl Shape for Tokens {
    type Stored = StoredTokens;

    fn to_stored(&self) -> StoredTokens {
        let Self {
            input,
            cached,
            output,
            cache_writes,
        } = *self;

        StoredTokens {
            input,
            cached,
            output,
            written_5m: cache_writes.five_minutes,
            written_1h: cache_writes.one_hour,
        }
    }

    fn from_stored(stored: StoredTokens) -> Self {
        Self {
            input: stored.input,
            cached: stored.cached,
            output: stored.output,
            cache_writes: CacheWrites {
                five_minutes: stored.written_5m,
                one_hour: stored.written_1h,
            },
        }
    }
}
