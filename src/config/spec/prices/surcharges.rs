//! What a model charges beyond its list price, for a long prompt or a fast answer.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::model_id;
use super::price::Price;
use crate::model::{Amount, CacheWrites, Tokens};
use crate::protocol::{ModelReply, Speed};

const TABLE: &str = include_str!("../../../../assets/surcharges.txt");

static BUILT_IN: LazyLock<BTreeMap<String, Surcharges>> =
    LazyLock::new(|| TABLE.lines().filter_map(read_line).collect());

/// One model's surcharges. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surcharges {
    fast_factor: Option<f64>,
    long_context: Option<LongContext>,
}

/// Which tokens cost more, given a number beyond which a context is long.
#[derive(Clone, Copy, Debug, PartialEq)]
enum LongContext {
    /// All those of a call whose prompt is longer.
    WholeCall(u64),
    /// Those of each kind beyond the number.
    Excess(u64),
}

impl Surcharges {
    /// Returns those of a model in the built-in table.
    pub fn of(model: &str) -> Self {
        let spellings = model_id::spellings(model);
        let listed = spellings.iter().find_map(|id| BUILT_IN.get(id));

        listed.copied().unwrap_or_default()
    }

    /// Returns what a reply costs at a price, with these on top.
    pub fn charge(&self, price: &Price, reply: &ModelReply) -> Amount {
        let mut dollars = price.of(reply.tokens);

        if let Some(tokens) = self.long_context.and_then(|it| it.dearer_tokens(reply)) {
            // Input costs twice as much, and output half as much again.
            dollars += price.of(Tokens {
                output: tokens.output / 2,
                ..tokens
            });
        }

        match (reply.speed, self.fast_factor) {
            (Speed::Fast, Some(factor)) => {
                Amount::from_millionths((dollars.millionths() as f64 * factor) as i64)
            }
            (Speed::Fast, None) | (Speed::Standard, _) => dollars,
        }
    }
}

impl LongContext {
    fn dearer_tokens(self, reply: &ModelReply) -> Option<Tokens> {
        match self {
            Self::WholeCall(long) if reply.prompt_size > long => Some(reply.tokens),
            Self::Excess(long) if reply.prompt_size > long => Some(excess(reply.tokens, long)),
            Self::WholeCall(_) | Self::Excess(_) => None,
        }
    }
}

/// Returns the tokens of each kind beyond the first `long`.
fn excess(tokens: Tokens, long: u64) -> Tokens {
    let cache_writes = CacheWrites {
        five_minutes: tokens.cache_writes.five_minutes.saturating_sub(long),
        one_hour: tokens.cache_writes.one_hour.saturating_sub(long),
    };
    let fresh = tokens.fresh_input().saturating_sub(long);

    Tokens {
        input: fresh.saturating_add(cache_writes.total()),
        cached: tokens.cached.saturating_sub(long),
        output: tokens.output.saturating_sub(long),
        cache_writes,
    }
}

/// Reads a line of the table. A comment or a blank line gives `None`.
fn read_line(line: &str) -> Option<(String, Surcharges)> {
    let words: Vec<&str> = line.split_whitespace().collect();

    let (model, fast, long_context) = match words[..] {
        [model, fast] => (model, fast, None),
        [model, fast, long, "call"] => (model, fast, long.parse().ok().map(LongContext::WholeCall)),
        [model, fast, long, "excess"] => (model, fast, long.parse().ok().map(LongContext::Excess)),
        _ => return None,
    };

    let surcharges = Surcharges {
        fast_factor: Some(fast.parse().ok()?),
        long_context,
    };

    Some((model_id::comparable(model), surcharges))
}
