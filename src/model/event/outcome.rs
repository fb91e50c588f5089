//! The `result` event.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::aliases::Time;
use crate::model::amount::Amount;
use crate::model::clip::clip;
use crate::model::named::named;
use crate::model::packed;
use crate::model::visitor::TextVisitor;

/// Of the names of denied tools, this much goes into a run's summary. The log has them all.
const DENIED_BYTES: usize = 4 << 10;

/// How a run or a turn came out, in the agent's own account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null", with = "packed::field")]
    pub output: Value,
    /// Seconds to wait before trying again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// When the limit that stopped it is lifted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resets_at: Option<Time>,
    /// Tools that were refused without the operator being asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub denied: Vec<String>,
}

impl Outcome {
    /// Says which tools were denied, if any were.
    pub fn denial(&self) -> Option<String> {
        match self.denied.as_slice() {
            [] => None,
            [tool] => Some(format!("{} was denied", clip(tool, DENIED_BYTES))),
            tools => Some(format!(
                "{} were denied",
                clip(&tools.join(", "), DENIED_BYTES)
            )),
        }
    }

    /// Why its work did not get done. A denial comes before the agent's own account, which may be
    /// cheerful, unless a fault ended the work.
    pub fn reason(&self) -> Option<String> {
        let Some(denial) = self.denial() else {
            return self.summary.clone();
        };

        match &self.summary {
            Some(summary) if self.fault.is_some() => Some(summary.clone()),
            Some(summary) => Some(format!("{denial}; it said: {summary}")),
            None => Some(denial),
        }
    }

    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.optional_text(&mut self.summary);
        visitor.value(&mut self.output);

        for tool in &mut self.denied {
            visitor.text(tool);
        }
    }
}

named! {
    /// Why a turn did not succeed, where the protocol says.
    Fault {
        Auth = "auth",
        RateLimit = "rate_limit",
        /// The account is empty, so waiting will not help.
        OutOfCredit = "out_of_credit",
        /// The model's provider is overloaded, failing or out of reach.
        ProviderDown = "provider_down",
        Budget = "budget",
        Interrupted = "interrupted",
    }
}
