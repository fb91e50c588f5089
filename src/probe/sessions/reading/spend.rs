//! Turns the replies in logs into spend, counted and priced as `usage` does.

use crate::config::{Prices, ReplyPricer};
use crate::model::{Amount, Body, Event, LoggedCost, Spent, TOKENS, ThreadId};
use crate::protocol::{CountedReplies, Families, LogIdentity, ModelReply};

/// The replies that have been counted, in logs that may copy one another.
pub struct SpendCounter {
    counted: CountedReplies,
    families: Families,
    pricer: ReplyPricer,
}

impl SpendCounter {
    pub fn new(prices: Prices) -> Self {
        Self {
            counted: CountedReplies::default(),
            families: Families::default(),
            pricer: ReplyPricer::new(prices),
        }
    }

    /// Returns the spend of what is new in a reply, from a log with this `ancestry`.
    pub fn count(
        &mut self,
        mut reply: ModelReply,
        thread: Option<ThreadId>,
        ancestry: &LogIdentity,
    ) -> Option<Event> {
        self.families.add(ancestry);
        reply.id = self.families.original_id(reply.id);

        let new = self.counted.add(reply)?;
        let cost = match (new.dollars, self.pricer.dollars(&new)) {
            (Some(dollars), _) => LoggedCost::Reported(dollars),
            (None, Some(dollars)) => LoggedCost::Estimated(dollars),
            (None, None) => LoggedCost::Unknown,
        };

        let spent = Spent {
            amount: Amount::count(new.tokens.total()),
            unit: TOKENS.into(),
            tokens: Some(new.tokens),
            model: new.model.map(|name| name.to_string()),
            logged_cost: Some(cost),
            ..Spent::default()
        };

        Some(Event {
            ts: Some(new.at),
            thread,
            ..Body::Spend(spent).into()
        })
    }
}
