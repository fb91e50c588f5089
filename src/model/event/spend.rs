//! The `spend` and `budget` events.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::ids::SessionId;
use crate::model::visitor::TextVisitor;

/// An amount that an agent has just spent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub amount: Amount,
    pub unit: String,
    /// The kinds of token that make up the amount, so that they can be priced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// The model that used the tokens, if the agent says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The amount is our guess, and not the agent's figure.
    #[serde(skip_serializing_if = "Not::not")]
    pub estimated: bool,
    /// Of dollars: the tokens that were used, and that the agent's figure leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unpaid_tokens: Option<Tokens>,
    /// The total that the amount was read from. The engine takes it before the event is logged.
    #[serde(skip)]
    pub running_total: Option<Box<RunningTotal>>,
    /// What the tokens cost, if they were read from a session's own log. A fact logs it.
    #[serde(skip)]
    pub logged_cost: Option<LoggedCost>,
}

/// The dollars for tokens that were read from a session's own log. Nothing replaces them later.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoggedCost {
    Reported(Amount),
    Estimated(Amount),
    Unknown,
}

impl Spent {
    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.unit);
        visitor.optional_text(&mut self.model);

        if let Some(total) = &mut self.running_total {
            let mut session = total.session.to_string();
            visitor.name(&mut session);
            total.session = session.into();
        }
    }
}

/// What a session has spent over its whole life, in the unit of the spend that it comes with.
#[derive(Clone, Debug, PartialEq)]
pub struct RunningTotal {
    pub session: SessionId,
    pub amount: Amount,
    pub tokens: Option<Tokens>,
    pub carry_over: CarryOver,
}

/// Whether a spend includes what its session had spent under an earlier process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CarryOver {
    No,
    /// It does if that process's total is on record.
    Possible,
    /// The session was loaded, so with no total on record nothing says how much is new.
    Likely,
}

/// Token counts, in which `input` never includes `cached`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    /// The part of `input` that was written to a cache, which costs more.
    #[serde(skip_serializing_if = "CacheWrites::is_empty")]
    pub cache_writes: CacheWrites,
}

impl Tokens {
    /// Returns the number of tokens of every kind.
    pub fn total(self) -> u64 {
        self.input
            .saturating_add(self.cached)
            .saturating_add(self.output)
    }

    /// Returns the input that was neither read from a cache nor written to one.
    pub fn fresh_input(self) -> u64 {
        self.input.saturating_sub(self.cache_writes.total())
    }

    /// Adds each count to its like, stopping at the largest number.
    pub fn saturating_add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            output: self.output.saturating_add(other.output),
            cache_writes: self.cache_writes.saturating_add(other.cache_writes),
        }
    }

    /// Takes each count from its like, stopping at zero.
    pub fn saturating_sub(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_sub(other.input),
            cached: self.cached.saturating_sub(other.cached),
            output: self.output.saturating_sub(other.output),
            cache_writes: self.cache_writes.saturating_sub(other.cache_writes),
        }
    }
}

/// Tokens that were written to a cache, by how long it keeps them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CacheWrites {
    pub five_minutes: u64,
    pub one_hour: u64,
}

impl CacheWrites {
    /// Splits all that was written, given the part that is kept for an hour. The rest lasts five minutes.
    pub fn split(total: u64, one_hour: u64) -> Self {
        Self {
            five_minutes: total.saturating_sub(one_hour),
            one_hour: one_hour.min(total),
        }
    }

    pub fn total(self) -> u64 {
        self.five_minutes.saturating_add(self.one_hour)
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn saturating_add(self, other: Self) -> Self {
        Self {
            five_minutes: self.five_minutes.saturating_add(other.five_minutes),
            one_hour: self.one_hour.saturating_add(other.one_hour),
        }
    }

    fn saturating_sub(self, other: Self) -> Self {
        Self {
            five_minutes: self.five_minutes.saturating_sub(other.five_minutes),
            one_hour: self.one_hour.saturating_sub(other.one_hour),
        }
    }
}

/// The state of a budget that an agent keeps itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BudgetUpdate {
    pub name: String,
    pub limit: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resets_at: Option<Time>,
}

impl BudgetUpdate {
    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.name);
        visitor.optional_text(&mut self.unit);
        visitor.optional_text(&mut self.window);
    }
}
