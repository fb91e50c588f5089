//! What is stored of a session's running total.

use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::event::Tokens;
use crate::model::ids::SessionId;

/// How much of one unit a session had spent over its life, when it last reported.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionTotalRow {
    pub session: SessionId,
    pub unit: String,
    pub amount: Amount,
    /// The kinds of token that make up the amount.
    pub tokens: Option<Tokens>,
    pub updated_at: Time,
}
