//! The `spend` and `budget` events.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::aliases::Time;
use crate::model::amount::Amount;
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
}

impl Spent {
    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.unit);
        visitor.optional_text(&mut self.model);
    }
}

/// Token counts, in which `input` never includes `cached`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Tokens {
    /// Returns the number of tokens of every kind.
    pub fn total(self) -> u64 {
        self.input
            .saturating_add(self.cached)
            .saturating_add(self.output)
    }

    /// Adds each count to its like, stopping at the largest number.
    pub fn saturating_add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            output: self.output.saturating_add(other.output),
        }
    }

    /// Takes each count from its like, stopping at zero.
    pub fn saturating_sub(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_sub(other.input),
            cached: self.cached.saturating_sub(other.cached),
            output: self.output.saturating_sub(other.output),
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
