//! How many notices go in a minute.

use std::collections::VecDeque;

use crate::engine::jump::Jump;
use crate::model::{Span, Time};

/// At most this many are sent in a minute. What has piled up by the last of them is folded into it.
const PER_MINUTE: usize = 10;
const MINUTE: Span = Span::minutes(1);

/// When the latest notices that arrived were sent.
#[derive(Default)]
pub struct Throttle {
    sent_at: VecDeque<Time>,
}

impl Throttle {
    /// When the next notice may go, if the minute's limit holds it back.
    pub fn closed_until(&self, now: Time) -> Option<Time> {
        if self.sent_in_minute_to(now) < PER_MINUTE {
            return None;
        }

        Some(*self.sent_at.front()? + MINUTE)
    }

    /// Whether the next notice is the last that the minute has room for.
    pub fn is_next_the_last(&self, now: Time) -> bool {
        self.sent_in_minute_to(now) + 1 == PER_MINUTE
    }

    pub fn record(&mut self, sent_at: Time) {
        if self.sent_at.len() == PER_MINUTE {
            self.sent_at.pop_front();
        }

        self.sent_at.push_back(sent_at);
    }

    pub fn follow_clock(&mut self, jump: Jump) {
        jump.follow(&mut self.sent_at);
    }

    fn sent_in_minute_to(&self, now: Time) -> usize {
        self.sent_at.iter().filter(|at| **at + MINUTE > now).count()
    }
}
