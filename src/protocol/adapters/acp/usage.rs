//! What an agent has spent.
//!
//! ACP counts tokens only in the reply that ends a turn, and many a turn that is cut short has
//! none. Those are guessed.

use std::mem;

use serde_json::Value;

use super::program::AcpProgram;
use crate::model::{
    Amount, Body, CacheWrites, CarryOver, RunningTotal, Spent, Tokens, USD, lenient,
};
use crate::protocol::adapter::Setup;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::running_total::session_id;
use crate::protocol::tokens::InclusiveTokens;

/// The usual rule of thumb, for English and for code.
const BYTES_PER_TOKEN: u64 = 4;
/// The length of an ISO 4217 code.
const CURRENCY_LETTERS: usize = 3;

/// Books one connection's tokens and money.
#[derive(Default)]
pub struct AcpUsage {
    model: Option<String>,
    /// Each session's running cost, as it was last booked.
    costs: InFlight<Amount>,
    /// The tokens that the model is sent with each call, as far as we know.
    context: u64,
    turn: TurnUse,
    /// The session began under an earlier process, whose cost its own may include.
    is_loaded: bool,
}

/// What is known of the turn's spend.
#[derive(Default)]
struct TurnUse {
    /// The model may be at work on a call that nothing has counted.
    has_uncounted_call: bool,
    /// What the model has written that nothing has counted.
    uncounted_bytes: u64,
    /// The agent has reported dollars.
    is_paid_for: bool,
}

impl AcpUsage {
    pub fn new(setup: &Setup) -> Self {
        Self {
            is_loaded: setup.session.is_some(),
            ..Self::default()
        }
    }

    /// Takes the session's model from a frame that lists its settings, in either spelling.
    pub fn read_model(&mut self, settings: &Value) {
        let mut options = settings["configOptions"].items().iter();
        let option =
            options.find(|option| option["category"] == "model" || option["id"] == "model");

        let name = match option {
            Some(option) => &option["currentValue"],
            None => &settings["models"]["currentModelId"],
        };

        if let Some(name) = name.non_empty_text() {
            self.model = Some(name);
        }
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// Records that the model is being sent `text`: a prompt, or a tool's output.
    pub fn count_input(&mut self, text: &str) {
        let tokens = (text.len() as u64).div_ceil(BYTES_PER_TOKEN);

        self.context = self.context.saturating_add(tokens);
        self.turn.has_uncounted_call = true;
    }

    /// Records that the model wrote `text`.
    pub fn count_output(&mut self, text: &str) {
        self.turn.uncounted_bytes += text.len() as u64;
    }

    /// Reads a `usage_update` of the main session: how full its context is.
    pub fn read_context(&mut self, update: &Value, program: AcpProgram, out: &mut Out) {
        let used = update["used"].count();
        if used == 0 {
            return;
        }

        self.context = used;

        // Gemini CLI sends one for each model call, and it is that call's input and output.
        if program == AcpProgram::Gemini {
            let output = self.take_output_guess().min(used);

            self.guess(used - output, output, out);
        }
    }

    /// Books what a session's running `cost` has risen by.
    pub fn read_cost(&mut self, session: &Value, cost: &Value, out: &mut Out) {
        // An agent that has no price for its model says zero.
        let total = lenient::quantity(&cost["amount"]).unwrap_or_default();
        if !total.is_positive() {
            return;
        }

        let rise = match self.costs.get(session) {
            Some(&booked) if booked <= total => total - booked,
            // A total that falls has been started afresh.
            Some(_) | None => total,
        };
        let is_first = self.costs.get(session).is_none();
        self.costs.insert(session, total);

        if !rise.is_positive() {
            return;
        }

        let unit = lenient::unit(cost["currency"].text().to_lowercase());

        if unit.is_empty() || unit == USD {
            let running_total = session_id(session.text()).map(|session| RunningTotal {
                session,
                amount: total,
                tokens: None,
                carry_over: if is_first && self.is_loaded {
                    CarryOver::Likely
                } else {
                    CarryOver::No
                },
            });

            self.turn.is_paid_for = true;
            out.event(Body::Spend(Spent {
                amount: rise,
                unit: USD.into(),
                running_total: running_total.map(Box::new),
                ..Spent::default()
            }));
        } else if unit.len() == CURRENCY_LETTERS {
            out.event(Body::Spend(Spent {
                amount: rise,
                unit,
                ..Spent::default()
            }));
        } else {
            out.unknown("cost", cost);
        }
    }

    /// Books a turn by the `reply` that ended it.
    pub fn count_reply(&mut self, reply: &Value, program: AcpProgram, out: &mut Out) {
        let usage = &reply["usage"];
        let tokens = match program {
            AcpProgram::Gemini => gemini_tokens(usage),
            AcpProgram::OpenCode | AcpProgram::Unknown => reported_tokens(usage),
        };

        if tokens.total() == 0 {
            if reply["stopReason"] != "end_turn" {
                self.guess_cut_call(out);
            }

            return;
        }

        match reply["_meta"]["quota"]["model_usage"].items() {
            [] => out.tokens(tokens, self.model.as_deref()),
            shares => self.count_by_model(tokens, shares, out),
        }
    }

    /// Books a guess at the model call that a turn was cut short in, if it was in one.
    pub fn guess_cut_call(&mut self, out: &mut Out) {
        if self.turn.has_uncounted_call {
            self.guess_answered_call(out);
        }
    }

    /// Books a guess at a call that ended in an error. One that was refused outright is free.
    pub fn guess_failed_call(&mut self, out: &mut Out) {
        if self.turn.uncounted_bytes > 0 {
            self.guess_answered_call(out);
        }
    }

    pub fn end_turn(&mut self) {
        self.turn = TurnUse::default();
    }

    fn guess_answered_call(&mut self, out: &mut Out) {
        let output = self.take_output_guess();

        self.guess(self.context, output, out);

        // The guess must not be priced on top of the cost that the agent has reported.
        if self.turn.is_paid_for {
            out.dollars(Amount::ZERO);
        }
    }

    fn take_output_guess(&mut self) -> u64 {
        self.turn.has_uncounted_call = false;

        mem::take(&mut self.turn.uncounted_bytes).div_ceil(BYTES_PER_TOKEN)
    }

    fn guess(&self, input: u64, output: u64, out: &mut Out) {
        let tokens = Tokens {
            input,
            output,
            ..Tokens::default()
        };

        out.estimated_tokens(tokens, self.model.as_deref());
    }

    /// Divides a turn's `tokens` among the models that Gemini CLI names. The last takes the rest.
    fn count_by_model(&mut self, tokens: Tokens, shares: &[Value], out: &mut Out) {
        let Some((last, others)) = shares.split_last() else {
            return;
        };
        let mut rest = tokens;

        for share in others {
            let counts = &share["token_count"];
            let sent = counts["input_tokens"].count();
            let input = sent.min(rest.input);

            let part = Tokens {
                input,
                cached: (sent - input).min(rest.cached),
                output: counts["output_tokens"].count().min(rest.output),
                ..Tokens::default()
            };

            out.tokens(part, share["model"].as_str());
            rest = rest.saturating_sub(part);
        }

        // The session's model may be only "auto".
        if let Some(model) = last["model"].non_empty_text() {
            self.model = Some(model);
        }

        out.tokens(rest, self.model.as_deref());
    }
}

/// Gemini CLI counts cached tokens as input too, and leaves thoughts out of its total.
fn gemini_tokens(usage: &Value) -> Tokens {
    let thoughts = usage["thoughtTokens"].count();

    Tokens::from(InclusiveTokens {
        input: usage["inputTokens"].count(),
        cached: usage["cachedReadTokens"].count(),
        output: usage["outputTokens"].count().saturating_add(thoughts),
    })
}

/// Agents differ on whether input includes cached tokens, and output thoughts. The total tells.
fn reported_tokens(usage: &Value) -> Tokens {
    let input = usage["inputTokens"].count();
    let written = usage["outputTokens"].count();
    let thoughts = usage["thoughtTokens"].count();
    let cached = usage["cachedReadTokens"].count();
    let cache_writes = usage["cachedWriteTokens"].count();

    let plain = input.saturating_add(written);
    let caches = cached.saturating_add(cache_writes);

    let total = match usage["totalTokens"].count() {
        0 if caches > input => plain.saturating_add(thoughts).saturating_add(caches),
        0 => plain.saturating_add(thoughts),
        total => total.max(plain),
    };

    let beyond = total - plain;
    let are_thoughts_apart = beyond != caches && beyond >= thoughts;
    let output = if are_thoughts_apart {
        written + thoughts
    } else {
        written
    };

    let cached = cached.min(total - output);
    let input = total - output - cached;

    Tokens {
        input,
        cached,
        output,
        cache_writes: CacheWrites::split(cache_writes.min(input), 0),
    }
}
