//! Turns a running total of tokens into what each report adds.

use super::out::{Out, spent_tokens};
use crate::model::{Amount, Body, CarryOver, RunningTotal, SessionId, Tokens, limits};

/// A running total of tokens, as far as this process has reported it.
#[derive(Debug)]
pub struct TokenTotal {
    /// `None` until the first report of a session that may have been resumed.
    counted: Option<Tokens>,
}

impl TokenTotal {
    /// The total of a session or thread that this process began.
    pub fn from_zero() -> Self {
        Self::starting_at(Tokens::default())
    }

    /// The total of a session that had used these tokens before this process.
    pub fn starting_at(earlier: Tokens) -> Self {
        Self {
            counted: Some(earlier),
        }
    }

    /// The total of a session that an earlier process may have begun. Only the engine knows how much
    /// of its first report is new.
    pub fn carried_over() -> Self {
        Self { counted: None }
    }

    /// Reports how far the total has grown. The engine remembers it under `session`, if there is one.
    pub fn report(
        &mut self,
        total: Tokens,
        model: Option<&str>,
        session: Option<SessionId>,
        out: &mut Out,
    ) {
        let counted = self.counted.replace(total);

        let added = match counted {
            Some(counted) if counted.total() <= total.total() => total.saturating_sub(counted),
            // A total that has fallen has begun again from zero.
            Some(_) | None => total,
        };
        let Some(mut spent) = spent_tokens(added, model) else {
            return;
        };

        spent.running_total = session.map(|session| {
            Box::new(RunningTotal {
                session,
                amount: Amount::count(total.total()),
                tokens: Some(total),
                carry_over: match counted {
                    Some(_) => CarryOver::No,
                    None => CarryOver::Possible,
                },
            })
        });

        out.event(Body::Spend(spent));
    }
}

/// Returns the session that has this id, unless the id is empty or too long to keep.
pub fn session_id(id: &str) -> Option<SessionId> {
    if id.is_empty() || id.len() > limits::NAME {
        return None;
    }

    Some(id.into())
}
