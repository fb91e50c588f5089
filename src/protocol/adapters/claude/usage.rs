//! Turns Claude Code's repeated and running figures into increments, so that each is counted once.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::{Amount, Body, CacheWrites, Spent, Tokens, USD, lenient, limits, words};
use crate::protocol::adapter::Setup;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// What has been counted so far.
#[derive(Default)]
pub struct Usage {
    /// The tokens of each model reply. Its frames repeat the figure, and it only grows.
    replies: InFlight<Tokens>,
    /// The main agent's reply whose stream has begun and not ended. A sub-agent's is not, so its output is
    /// first known from a result.
    streaming: Option<StreamedReply>,
    /// The tokens that have been reported, and that no result has paid for. A result leaves out
    /// the reply that a sub-agent is still getting.
    unpaid: Tokens,
    at_last_result: Option<ReportedTotals>,
    /// Its totals began under an earlier process.
    is_carried_over: bool,
}

struct StreamedReply {
    id: Value,
    model: Option<String>,
}

/// A session's running totals.
struct ReportedTotals {
    session: Value,
    dollars: Amount,
    tokens: TokensByModel,
}

type TokensByModel = BTreeMap<String, Tokens>;

/// Spend as a result states it. Either part may be missing.
struct StatedSpend {
    dollars: Option<Amount>,
    tokens: TokensByModel,
}

impl Usage {
    pub fn new(setup: &Setup) -> Self {
        Self {
            is_carried_over: setup.session.is_some(),
            ..Self::default()
        }
    }

    /// Reports the tokens of an `assistant` frame's message that have not been reported yet.
    pub fn count_message(&mut self, message: &Value, out: &mut Out) {
        let model = message["model"].as_str();

        self.count_reply(&message["id"], &message["usage"], model, out);
    }

    /// Reports a reply's input as its stream begins, and its output as that ends.
    pub fn count_stream_event(&mut self, event: &Value, out: &mut Out) {
        if event["type"] == "message_start" {
            self.start_stream(&event["message"], out);
        } else if event["type"] == "message_delta"
            && let Some(reply) = self.streaming.take()
        {
            self.count_reply(&reply.id, &event["usage"], reply.model.as_deref(), out);
        }
    }

    fn start_stream(&mut self, message: &Value, out: &mut Out) {
        self.streaming = message["id"].non_null().map(|id| StreamedReply {
            id,
            model: message["model"].non_empty_text(),
        });

        // With no id, its `assistant` frame would count it again.
        if self.streaming.is_some() {
            self.count_message(message, out);
        }
    }

    fn count_reply(&mut self, id: &Value, usage: &Value, model: Option<&str>, out: &mut Out) {
        // Replies with no id cannot be told apart, so each counts in full.
        let counted = match self.replies.get(id) {
            Some(counted) if !id.is_null() => *counted,
            Some(_) | None => Tokens::default(),
        };
        let fresh = api_tokens(usage).saturating_sub(counted);

        self.replies.insert(id, counted.saturating_add(fresh));
        self.unpaid = self.unpaid.saturating_add(fresh);

        out.tokens(fresh, model);
    }

    /// Reports the dollars since the last result, and those of their tokens that no reply reported.
    pub fn count_result(&mut self, result: &Value, out: &mut Out) {
        let totals = StatedSpend {
            dollars: lenient::quantity(&result["total_cost_usd"]).ok(),
            tokens: model_tokens(&result["modelUsage"]),
        };
        let turn = self.turn_spend(result, &totals);
        let has_used_tokens = self.unpaid.total() > 0 || api_tokens(&result["usage"]).total() > 0;

        self.count_missed_tokens(&turn.tokens, &result["usage"], out);

        // The result of an error that escapes the turn says $0, whatever was spent.
        if let Some(dollars) = turn.dollars
            && (dollars.is_positive() || !has_used_tokens)
        {
            let spent = Spent {
                amount: dollars,
                unit: USD.into(),
                estimated: is_price_a_guess(result),
                ..self.cut_off_reply()
            };
            out.event(Body::Spend(spent));
        }

        if let Some(dollars) = totals.dollars
            && dollars.is_positive()
        {
            self.at_last_result = Some(ReportedTotals {
                session: result["session_id"].clone(),
                dollars,
                tokens: totals.tokens,
            });
        }
    }

    /// The tokens and the model of a reply that was cut off in mid-stream, if the result has left it
    /// out. The provider charges for it all the same.
    fn cut_off_reply(&mut self) -> Spent {
        let Some(reply) = self.streaming.take() else {
            return Spent::default();
        };

        let tokens = self.replies.get(&reply.id).copied().unwrap_or_default();
        if tokens.total() == 0 || tokens.total() > self.unpaid.total() {
            return Spent::default();
        }

        self.unpaid = self.unpaid.saturating_sub(tokens);

        Spent {
            unpaid_tokens: Some(tokens),
            model: reply.model.map(|name| words::clip(&name, limits::NAME)),
            ..Spent::default()
        }
    }

    /// Reports what a result counts beyond the replies: sub-agents' output, compaction and other
    /// calls on the side. `usage` is the main agent's alone, and stands in where no model is listed.
    fn count_missed_tokens(&mut self, by_model: &TokensByModel, usage: &Value, out: &mut Out) {
        let stated = by_model.values().copied().reduce(Tokens::saturating_add);
        let stated = stated.unwrap_or_else(|| api_tokens(usage));

        let busiest = by_model.iter().max_by_key(|(_, tokens)| tokens.total());
        let model = busiest.map(|(model, _)| model.as_str());

        out.tokens(stated.saturating_sub(self.unpaid), model);
        self.unpaid = self.unpaid.saturating_sub(stated);
    }

    /// What was spent since the result before `result`, whose running totals are `totals`.
    fn turn_spend(&self, result: &Value, totals: &StatedSpend) -> StatedSpend {
        // `/clear` starts a new session, whose totals start again.
        if let Some(last) = &self.at_last_result
            && last.session == result["session_id"]
            && let Some(dollars) = totals.dollars
            && dollars >= last.dollars
        {
            return StatedSpend {
                dollars: Some(dollars - last.dollars),
                tokens: growth(&last.tokens, &totals.tokens),
            };
        }

        // The totals of a resumed session include earlier processes, so a first result trusts the
        // turn's own figures.
        let this_turn = &result["model_usage_since_last_result"];
        if this_turn.is_object() {
            return StatedSpend {
                dollars: model_dollars(this_turn).or(totals.dollars),
                tokens: model_tokens(this_turn),
            };
        }

        // Nothing says how much of them is new, so the estimate stands.
        if self.is_carried_over && self.at_last_result.is_none() {
            return StatedSpend {
                dollars: None,
                tokens: TokensByModel::new(),
            };
        }

        StatedSpend {
            dollars: totals.dollars,
            tokens: totals.tokens.clone(),
        }
    }
}

/// Whether a result says that Claude Code does not know one of its models, and so has charged it at
/// the price of its default one.
fn is_price_a_guess(result: &Value) -> bool {
    let by_model = result["model_usage_since_last_result"].as_object();
    let by_model = by_model.or(result["modelUsage"].as_object());
    let mut usages = by_model.into_iter().flat_map(|by_model| by_model.values());

    usages.any(|usage| usage["costBasis"] == "unknown")
}

/// The tokens in a `usage` of the model's API.
fn api_tokens(usage: &Value) -> Tokens {
    let written = usage["cache_creation_input_tokens"].count();
    let for_an_hour = usage["cache_creation"]["ephemeral_1h_input_tokens"].count();

    Tokens {
        input: usage["input_tokens"].count().saturating_add(written),
        cached: usage["cache_read_input_tokens"].count(),
        output: usage["output_tokens"].count(),
        cache_writes: CacheWrites::split(written, for_an_hour),
    }
}

/// The tokens of each model, sub-agents' included.
fn model_tokens(by_model: &Value) -> TokensByModel {
    let usages = by_model.as_object().into_iter().flatten();

    usages
        .map(|(model, usage)| (model.clone(), one_model_tokens(usage)))
        .collect()
}

fn one_model_tokens(usage: &Value) -> Tokens {
    let written = usage["cacheCreationInputTokens"].count();
    let for_an_hour = usage["cacheCreationEphemeral1hInputTokens"].count();

    Tokens {
        input: usage["inputTokens"].count().saturating_add(written),
        cached: usage["cacheReadInputTokens"].count(),
        output: usage["outputTokens"].count(),
        cache_writes: CacheWrites::split(written, for_an_hour),
    }
}

/// What each model's running total has gained.
fn growth(before: &TokensByModel, after: &TokensByModel) -> TokensByModel {
    let mut gained = after.clone();

    for (model, tokens) in &mut gained {
        let earlier = before.get(model).copied().unwrap_or_default();
        *tokens = tokens.saturating_sub(earlier);
    }

    gained
}

/// The dollars of all models together, if each states its own.
fn model_dollars(by_model: &Value) -> Option<Amount> {
    let mut dollars = 0.0;

    for usage in by_model.as_object()?.values() {
        dollars += usage["costUSD"].as_f64()?;
    }

    Amount::from_f64(dollars)
}
