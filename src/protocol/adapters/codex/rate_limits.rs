//! The rate limits of a Codex account, as budgets.

use serde_json::Value;

use crate::model::{Amount, Body, BudgetUpdate, PERCENT, Time, lenient};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

const MINUTES_PER_HOUR: u64 = 60;
const MINUTES_PER_DAY: u64 = 24 * MINUTES_PER_HOUR;
const MINUTES_PER_WEEK: u64 = 7 * MINUTES_PER_DAY;

/// Codex says only how many percent of a limit are used.
const WHOLE_LIMIT_PERCENT: i64 = 100;

/// What an account has run out of.
#[derive(Clone, Copy, Default)]
pub enum Exhaustion {
    /// Nothing, as far as Codex has said.
    #[default]
    Unknown,
    /// A window is used up. Of several, this is the last to reset.
    Until(Time),
    NoCredits,
}

/// Reports a budget for each of the account's two limits that says how much is used.
pub fn report(limits: &Value, out: &mut Out) -> Exhaustion {
    let account = limits["limitId"].as_str().unwrap_or("codex");
    let mut frees_at = None;

    for rank in ["primary", "secondary"] {
        let limit = &limits[rank];
        let Ok(used) = lenient::quantity(&limit["usedPercent"]) else {
            continue;
        };

        let resets_at = lenient::time(&limit["resetsAt"]).ok();
        if used >= Amount::whole(WHOLE_LIMIT_PERCENT) {
            frees_at = frees_at.max(resets_at);
        }

        out.event(Body::Budget(BudgetUpdate {
            name: format!("{account} {rank}"),
            limit: Amount::whole(WHOLE_LIMIT_PERCENT),
            used: Some(used),
            unit: Some(PERCENT.into()),
            window: limit["windowDurationMins"].as_u64().map(window_name),
            resets_at,
        }));
    }

    let lacks_credits = limits["rateLimitReachedType"]
        .text()
        .ends_with("credits_depleted");

    match frees_at {
        Some(reset) => Exhaustion::Until(reset),
        None if lacks_credits => Exhaustion::NoCredits,
        None => Exhaustion::Unknown,
    }
}

fn window_name(minutes: u64) -> String {
    match minutes {
        MINUTES_PER_HOUR => "hour".into(),
        MINUTES_PER_DAY => "day".into(),
        MINUTES_PER_WEEK => "week".into(),
        _ if minutes.is_multiple_of(MINUTES_PER_HOUR) => format!("{}h", minutes / MINUTES_PER_HOUR),
        _ => format!("{minutes}m"),
    }
}
