//! What a stand-in says that it has used: tokens, dollars, and the windows of its plan.

use serde_json::{Value, json};

use crate::model::{Span, Time};

pub const MODEL: &str = "claude-sonnet-4-5";

// Every reply uses the same tokens.
const INPUT_TOKENS: u32 = 3_000;
const CACHED_TOKENS: u32 = 40_000;
const OUTPUT_TOKENS: u32 = 600;
/// Those tokens, at the model's prices.
const DOLLARS_PER_REPLY: f64 = 0.03;

const FIVE_HOURS_USED: f64 = 0.42;
const FIVE_HOURS_LEFT: Span = Span::hours(2);
const WEEK_USED: f64 = 0.67;
const WEEK_LEFT: Span = Span::days(3);

#[derive(Default)]
pub struct StandInMeter {
    replies: u32,
    replies_before_turn: u32,
}

impl StandInMeter {
    pub fn begin_turn(&mut self) {
        self.replies_before_turn = self.replies;
    }

    /// Counts a reply of the model's, and returns its `usage`.
    pub fn count_reply(&mut self) -> Value {
        self.replies += 1;

        usage_of(1)
    }

    /// Returns the fields with which a `result` says what has been used.
    pub fn bill(&self) -> Value {
        let replies_in_turn = self.replies - self.replies_before_turn;

        json!({
            "num_turns": replies_in_turn,
            "usage": usage_of(replies_in_turn),
            "total_cost_usd": f64::from(self.replies) * DOLLARS_PER_REPLY,
        })
    }
}

fn usage_of(replies: u32) -> Value {
    json!({
        "input_tokens": replies * INPUT_TOKENS,
        "cache_read_input_tokens": replies * CACHED_TOKENS,
        "output_tokens": replies * OUTPUT_TOKENS,
    })
}

/// Returns the frame that says how much of a subscription's two windows is used.
pub fn plan_windows(now: Time) -> Value {
    let window =
        |used, left: Span| json!({"utilization": used, "resetsAt": (now + left).timestamp()});

    json!({
        "type": "rate_limit_event",
        "rate_limit_info": {
            "status": "allowed",
            "rateLimitType": "five_hour",
            "unifiedWindows": {
                "five_hour": window(FIVE_HOURS_USED, FIVE_HOURS_LEFT),
                "seven_day": window(WEEK_USED, WEEK_LEFT),
            },
        },
    })
}
