//! What sub-agents have spent since the last result, where no other result will say.

use serde_json::{Value, json};

use super::control;
use super::usage::Usage;
use crate::protocol::out::Out;

/// The id of our request for the session's totals.
pub const USAGE_ID: &str = "dogwatch-usage";

#[derive(Default)]
pub enum LastSpend {
    /// No result has given totals, from which a difference could be taken.
    #[default]
    Untold,
    Paid {
        session: Value,
    },
    Owed {
        session: Value,
    },
    Asked {
        session: Value,
    },
}

impl LastSpend {
    /// What is known just after a `result` frame.
    pub fn after(result: &Value) -> Self {
        match result["total_cost_usd"].as_f64() {
            Some(dollars) if dollars > 0.0 => Self::Paid {
                session: result["session_id"].clone(),
            },
            Some(_) | None => Self::Untold,
        }
    }

    pub fn sub_agent_worked(&mut self) {
        if let Self::Paid { session } = self {
            *self = Self::Owed {
                session: session.take(),
            };
        }
    }

    /// Asks for the session's totals, if they have grown.
    pub fn ask_if_owed(&mut self, out: &mut Out) {
        if let Self::Owed { session } = self {
            let request = json!({"subtype": "get_usage", "skip_behaviors": true});
            control::ask(USAGE_ID, &request, out);

            *self = Self::Asked {
                session: session.take(),
            };
        }
    }

    pub fn is_awaited(&self) -> bool {
        matches!(self, Self::Asked { .. })
    }

    /// Counts the totals in Claude's reply as it would a result's. A refusal leaves the estimate.
    pub fn answered(&mut self, reply: &Value, usage: &mut Usage, out: &mut Out) {
        let Self::Asked { session } = self else {
            return;
        };

        let totals = json!({
            "session_id": session,
            "total_cost_usd": reply["session"]["total_cost_usd"],
            "modelUsage": reply["session"]["model_usage"],
        });

        if totals["total_cost_usd"].is_number() {
            usage.count_result(&totals, out);
        }

        *self = Self::Untold;
    }
}
