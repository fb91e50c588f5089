//! The `model_error` event.

use serde::Serialize;

use super::outcome::Fault;
use crate::model::amount::Amount;

/// The model refused a request, and the agent is trying again.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ModelError {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// Seconds until its next try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<Amount>,
}
