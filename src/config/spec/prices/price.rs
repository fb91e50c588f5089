//! What one model's tokens cost.

use crate::model::{Amount, Tokens};

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: Amount,
    pub cached: Amount,
    pub output: Amount,
    /// Of input that is written to a cache for five minutes.
    pub cache_write: Amount,
    pub cache_write_1h: Amount,
}

impl Price {
    /// Makes a price with the usual surcharges on cache writes: 1.25 times the price of input for
    /// five minutes, and twice it for an hour.
    pub fn new(input: Amount, cached: Amount, output: Amount) -> Self {
        let quarter = Amount::from_millionths(input.millionths() / 4);

        Self {
            input,
            cached,
            output,
            cache_write: input + quarter,
            cache_write_1h: input + input,
        }
    }

    /// Returns what these tokens cost, in dollars.
    pub fn of(&self, tokens: Tokens) -> Amount {
        let one_hour = tokens.cache_writes.one_hour.min(tokens.input);
        let rest = tokens.input - one_hour;
        let five_minutes = tokens.cache_writes.five_minutes.min(rest);

        self.input.per_million(rest - five_minutes)
            + self.cache_write.per_million(five_minutes)
            + self.cache_write_1h.per_million(one_hour)
            + self.cached.per_million(tokens.cached)
            + self.output.per_million(tokens.output)
    }
}
