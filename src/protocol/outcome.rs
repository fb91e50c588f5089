//! How a turn ended.

use serde_json::Value;

pub use super::fault::{TOO_MANY_REQUESTS, fault_of};
use super::json::non_empty;
use crate::model::{Fault, Outcome, lenient, words};

/// The start of a last message that is kept as a summary, to be masked and then shortened for show.
const SUMMARY_BYTES: usize = 8_192;

/// A turn that succeeded, and whose last message was `text`.
pub fn success(text: &str) -> Outcome {
    Outcome {
        ok: true,
        summary: non_empty(words::line(text, SUMMARY_BYTES)),
        output: non_empty(text).into(),
        ..Outcome::default()
    }
}

/// A turn that failed with the error `text`, and the HTTP `status` if the protocol gives one.
pub fn failure(text: &str, status: Option<u64>) -> Outcome {
    failure_of(text, fault_of(text, status))
}

/// A turn that failed with the error `text`, whose kind the protocol has told. `None` is an
/// ordinary failure.
pub fn failure_of(text: &str, fault: Option<Fault>) -> Outcome {
    Outcome {
        ok: false,
        summary: Some(text.into()),
        fault,
        ..Outcome::default()
    }
}

/// A turn that was stopped on purpose.
pub fn interrupted() -> Outcome {
    Outcome {
        ok: false,
        summary: Some("interrupted".into()),
        fault: Some(Fault::Interrupted),
        ..Outcome::default()
    }
}

/// Adds the `seconds` that a server asked us to wait, to a failure that waiting can mend.
pub fn with_wait(mut outcome: Outcome, seconds: &Value) -> Outcome {
    if matches!(outcome.fault, Some(Fault::RateLimit | Fault::ProviderDown)) {
        outcome.retry_after = lenient::quantity(seconds).ok();
    }

    outcome
}
