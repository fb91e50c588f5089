//! Turns Claude Code's repeated and running figures into increments, so that each is counted once.

use std::mem;

use serde_json::Value;

use crate::model::{Amount, Tokens, lenient};
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// What has been counted so far.
#[derive(Default)]
pub struct Usage {
    /// The tokens of each model reply. Its frames repeat the figure, and it only grows.
    replies: InFlight<Tokens>,
    /// The tokens of all replies since the last result.
    this_turn: Tokens,
    at_last_result: Option<SessionTotals>,
}

/// A session's running totals.
struct SessionTotals {
    session: Value,
    dollars: Amount,
    tokens: Tokens,
}

/// Spend as a result states it. Either part may be missing.
struct StatedSpend {
    dollars: Option<Amount>,
    tokens: Option<Tokens>,
}

impl Usage {
    /// Reports the tokens of a model reply that have not been reported yet.
    pub fn count_reply(&mut self, id: &Value, usage: &Value, out: &mut Out) {
        // Replies with no id cannot be told apart, so each counts in full.
        let counted = match self.replies.get(id) {
            Some(counted) if !id.is_null() => *counted,
            Some(_) | None => Tokens::default(),
        };
        let fresh = api_tokens(usage).saturating_sub(counted);

        self.replies.insert(id, counted.saturating_add(fresh));
        self.this_turn = self.this_turn.saturating_add(fresh);

        out.tokens(fresh, None);
    }

    /// Reports a turn's dollars, and those of its tokens that no reply has reported.
    pub fn count_result(&mut self, result: &Value, out: &mut Out) {
        let totals = StatedSpend {
            dollars: lenient::quantity(&result["total_cost_usd"]).ok(),
            tokens: model_tokens(&result["modelUsage"]),
        };
        let turn = self.turn_spend(result, &totals);

        let turn_tokens = turn.tokens.unwrap_or_else(|| api_tokens(&result["usage"]));
        let counted = mem::take(&mut self.this_turn);
        out.tokens(turn_tokens.saturating_sub(counted), None);

        if let Some(dollars) = turn.dollars {
            out.dollars(dollars);
        }

        self.at_last_result = Some(SessionTotals {
            session: result["session_id"].clone(),
            dollars: totals.dollars.unwrap_or_default(),
            tokens: totals.tokens.unwrap_or_default(),
        });
    }

    /// What was spent in the turn that `result` ends, whose running totals are `totals`.
    fn turn_spend(&self, result: &Value, totals: &StatedSpend) -> StatedSpend {
        // `/clear` starts a new session, whose totals start again.
        if let Some(last) = &self.at_last_result
            && last.session == result["session_id"]
            && let Some(dollars) = totals.dollars
            && dollars >= last.dollars
        {
            return StatedSpend {
                dollars: Some(dollars - last.dollars),
                tokens: totals.tokens.map(|all| all.saturating_sub(last.tokens)),
            };
        }

        // The totals of a resumed session include earlier processes, so a first result trusts the
        // turn's own figures.
        let this_turn = &result["model_usage_since_last_result"];

        StatedSpend {
            dollars: model_dollars(this_turn).or(totals.dollars),
            tokens: model_tokens(this_turn).or(totals.tokens),
        }
    }
}

/// The tokens in a `usage` of the model's API.
fn api_tokens(usage: &Value) -> Tokens {
    let cache_writes = usage["cache_creation_input_tokens"].count();

    Tokens {
        input: usage["input_tokens"].count().saturating_add(cache_writes),
        cached: usage["cache_read_input_tokens"].count(),
        output: usage["output_tokens"].count(),
    }
}

/// The tokens of all models together, sub-agents' included.
fn model_tokens(by_model: &Value) -> Option<Tokens> {
    let usages = by_model.as_object()?.values();

    usages.map(one_model_tokens).reduce(Tokens::saturating_add)
}

fn one_model_tokens(usage: &Value) -> Tokens {
    let cache_writes = usage["cacheCreationInputTokens"].count();

    Tokens {
        input: usage["inputTokens"].count().saturating_add(cache_writes),
        cached: usage["cacheReadInputTokens"].count(),
        output: usage["outputTokens"].count(),
    }
}

/// The dollars of all models together, if each states its own.
fn model_dollars(by_model: &Value) -> Option<Amount> {
    let mut dollars = 0.0;

    for usage in by_model.as_object()?.values() {
        dollars += usage["costUSD"].as_f64()?;
    }

    Amount::from_f64(dollars)
}
