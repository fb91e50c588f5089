//! Tells what a Codex error means, by its `codexErrorInfo` and only then by its words.

use serde_json::Value;

use super::rate_limits::Exhaustion;
use crate::model::{Fault, ModelError, Outcome};
use crate::protocol::json::Loose;
use crate::protocol::outcome::{TOO_MANY_REQUESTS, failure_of, fault_of};

/// It stands for a plan's window that is used up, and also for an empty account.
const USAGE_LIMIT: &str = "usageLimitExceeded";

/// An error after which Codex tries again.
pub fn retry(error: &Value) -> ModelError {
    let text = text_of(error);

    ModelError {
        fault: fault_in(error, &text),
        text,
        retry_after: None,
    }
}

/// A turn that failed with `error`. `exhaustion` is what the account's limits last said.
pub fn failed_turn(error: &Value, exhaustion: Exhaustion) -> Outcome {
    let text = text_of(error);
    let mut outcome = failure_of(&text, fault_in(error, &text));

    if error["codexErrorInfo"] == USAGE_LIMIT {
        match exhaustion {
            Exhaustion::Until(reset) => {
                outcome.fault = Some(Fault::RateLimit);
                outcome.resets_at = Some(reset);
            }
            Exhaustion::NoCredits => outcome.fault = Some(Fault::OutOfCredit),
            Exhaustion::Unknown => {}
        }
    }

    outcome
}

/// A retry's message only counts the tries, and its details have the cause.
fn text_of(error: &Value) -> String {
    let message = error["message"].as_str().or(error.as_str());
    let message = message.unwrap_or("the turn failed, and Codex gave no reason");

    match error["additionalDetails"].non_empty_text() {
        Some(details) => format!("{message} ({details})"),
        None => message.into(),
    }
}

fn fault_in(error: &Value, text: &str) -> Option<Fault> {
    let info = &error["codexErrorInfo"];

    // A kind that has fields is an object with one key.
    let with_fields = info.as_object().and_then(|kinds| kinds.iter().next());
    let (kind, status) = match with_fields {
        Some((kind, fields)) => (kind.as_str(), fields["httpStatusCode"].as_u64()),
        None => (info.text(), None),
    };

    match kind {
        _ if status.is_some() => fault_of(text, status),
        USAGE_LIMIT => fault_of(text, Some(TOO_MANY_REQUESTS)),
        "rateLimitExceeded" => Some(Fault::RateLimit),
        "unauthorized" => Some(Fault::Auth),
        "apiKeySpendLimitExceeded"
        | "organizationSpendLimitExceeded"
        | "projectSpendLimitExceeded" => Some(Fault::OutOfCredit),
        "flexUnavailable"
        | "internalServerError"
        | "policyCapacityUnavailable"
        | "serverOverloaded" => Some(Fault::ProviderDown),
        "httpConnectionFailed"
        | "responseStreamConnectionFailed"
        | "responseStreamDisconnected"
        | "responseTooManyFailedAttempts" => fault_of(text, None).or(Some(Fault::ProviderDown)),
        // Neither a wait, a login nor more credit mends these, whatever their words.
        "bioPolicy"
        | "contextWindowExceeded"
        | "cyberPolicy"
        | "inferenceHookDenied"
        | "misalignmentPolicyViolation"
        | "modelNotFound"
        | "sandboxError"
        | "sessionBudgetExceeded"
        | "threadRollbackFailed"
        | "tooManyDenials" => None,
        _ => fault_of(text, None),
    }
}
