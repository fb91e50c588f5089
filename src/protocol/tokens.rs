//! Token counts, as protocols give them.

use crate::model::Tokens;

/// Counts from a protocol in which `input` includes `cached`. In [`Tokens`] it does not.
pub struct InclusiveTokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl From<InclusiveTokens> for Tokens {
    fn from(counts: InclusiveTokens) -> Self {
        Self {
            input: counts.input.saturating_sub(counts.cached),
            cached: counts.cached,
            output: counts.output,
            ..Self::default()
        }
    }
}
