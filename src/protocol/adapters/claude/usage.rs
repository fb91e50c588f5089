//! Turns Claude Code's repeated and running figures into increments, so that each is counted once.

use serde_json::Value;

use crate::model::{Amount, Tokens, lenient};
use crate::protocol::{Loose, Out, Pending};

#[derive(Default)]
pub struct Usage {
    /// What has been counted for each model reply. Its frames repeat the figure, and it only grows.
    replies: Pending<Tokens>,
    this_turn: Tokens,
    /// The running totals at the last result, and whose they are.
    last: Option<(Value, Amount, Tokens)>,
}

fn api_tokens(usage: &Value) -> Tokens {
    Tokens {
        input: usage["input_tokens"]
            .count()
            .saturating_add(usage["cache_creation_input_tokens"].count()),
        cached: usage["cache_read_input_tokens"].count(),
        output: usage["output_tokens"].count(),
    }
}

/// The sum over all models, sub-agents' included.
fn model_tokens(models: &Value) -> Option<Tokens> {
    let each = models.as_object()?.values().map(|usage| Tokens {
        input: usage["inputTokens"]
            .count()
            .saturating_add(usage["cacheCreationInputTokens"].count()),
        cached: usage["cacheReadInputTokens"].count(),
        output: usage["outputTokens"].count(),
    });
    each.reduce(|sum, next| sum.saturating_add(next))
}

fn model_dollars(models: &Value) -> Option<Amount> {
    let each: Option<Vec<f64>> = models
        .as_object()?
        .values()
        .map(|usage| usage["costUSD"].as_f64())
        .collect();
    Amount::from_f64(each?.iter().sum())
}

impl Usage {
    pub fn reply(&mut self, id: &Value, usage: &Value, out: &mut Out) {
        let counted = self
            .replies
            .get(id)
            .filter(|_| !id.is_null())
            .copied()
            .unwrap_or_default();
        let fresh = api_tokens(usage).saturating_sub(counted);
        self.replies.insert(id, counted.saturating_add(fresh));
        self.this_turn = self.this_turn.saturating_add(fresh);
        out.tokens(fresh);
    }

    pub fn result(&mut self, result: &Value, out: &mut Out) {
        let dollars = lenient::quantity(&result["total_cost_usd"]).ok();
        let tokens = model_tokens(&result["modelUsage"]);
        // `/clear` starts a new session, whose totals start again.
        let last = self.last.take().filter(|(session, spent, _)| {
            *session == result["session_id"] && dollars >= Some(*spent)
        });
        // The totals of a resumed session include earlier processes, so a first result trusts the turn's own figure.
        let this_turn = &result["model_usage_since_last_result"];
        let (turn_dollars, turn_tokens) = match last {
            Some((_, spent, used)) => (
                dollars.map(|it| it - spent),
                tokens.map(|it| it.saturating_sub(used)),
            ),
            None => (
                model_dollars(this_turn).or(dollars),
                model_tokens(this_turn).or(tokens),
            ),
        };
        let turn_tokens = turn_tokens.unwrap_or_else(|| api_tokens(&result["usage"]));
        out.tokens(turn_tokens.saturating_sub(std::mem::take(&mut self.this_turn)));
        if let Some(amount) = turn_dollars {
            out.dollars(amount);
        }
        self.last = Some((
            result["session_id"].clone(),
            dollars.unwrap_or_default(),
            tokens.unwrap_or_default(),
        ));
    }
}
