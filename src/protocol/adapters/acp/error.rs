//! The error with which an agent answers a request of ours.

use serde_json::Value;

use crate::model::{Fault, Outcome, lenient};
use crate::protocol::json::Loose;
use crate::protocol::outcome::{failure_of, fault_of, interrupted, with_wait};

const AUTH_REQUIRED: i64 = -32_000;
const REQUEST_CANCELLED: i64 = -32_800;

/// Gemini CLI gives this code to any error that has no status, such as one of its own.
const ANY_ERROR: u64 = 500;

/// The fields of `data` in which agents put the cause, where `message` is only "Internal error".
const CAUSE_FIELDS: &[&str] = &["message", "details", "error"];
const STATUS_FIELDS: &[&str] = &["status", "statusCode", "httpStatus", "code"];

/// Whether the agent wants a login.
pub fn asks_for_login(error: &Value) -> bool {
    error["code"] == AUTH_REQUIRED
}

/// Returns how a turn came out that ended in `error`.
pub fn outcome(error: &Value) -> Outcome {
    if error["code"] == REQUEST_CANCELLED {
        return interrupted();
    }

    let data = &error["data"];
    let retry_after = data.get("retry_after").unwrap_or(&data["retryAfter"]);

    with_wait(failure_of(&describe(error), fault(error)), retry_after)
}

/// Returns the error's message, and whatever its `data` adds.
pub fn describe(error: &Value) -> String {
    let Some(message) = error["message"].non_empty_text() else {
        return lenient::prose(error);
    };

    let cause = cause(&error["data"]);

    if message.contains(&cause) {
        message
    } else {
        format!("{message}: {cause}")
    }
}

fn cause(data: &Value) -> String {
    let field = CAUSE_FIELDS.iter().find_map(|name| data[name].non_null());

    match field {
        Some(field) => cause(&field),
        None if data.as_object().is_some_and(|fields| fields.is_empty()) => String::new(),
        None => lenient::prose(data),
    }
}

fn fault(error: &Value) -> Option<Fault> {
    let data = &error["data"];

    if asks_for_login(error) || data["errorName"] == "ProviderAuthError" {
        return Some(Fault::Auth);
    }

    // Gemini CLI gives the model's status as the error's code.
    let code = status(error).filter(|code| *code != ANY_ERROR);
    let status = status(data).or(status(&data["error"])).or(code);

    // Other agents name the kind of error in a field of their own, such as `"rate_limit"`.
    fault_of(&describe(error), status).or_else(|| fault_of(&lenient::prose(data), None))
}

fn status(object: &Value) -> Option<u64> {
    let mut numbers = STATUS_FIELDS
        .iter()
        .filter_map(|name| object[name].as_u64());

    numbers.find(|number| (400..600).contains(number))
}
