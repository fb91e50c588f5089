//! How a turn ended, and why a model refused.

use super::json::non_empty;
use crate::model::{Fault, Outcome, words};

pub const UNAUTHORIZED: u64 = 401;
const FORBIDDEN: u64 = 403;
pub const TOO_MANY_REQUESTS: u64 = 429;

/// The start of a last message that is kept as a summary, to be masked and then shortened for show.
const SUMMARY_BYTES: usize = 8_192;

const RATE_LIMIT_PHRASES: &[&str] = &[
    "usage limit",
    "rate limit",
    "rate_limit",
    "hit your limit",
    "limit reached",
    "too many requests",
    "quota",
];

const LOGIN_PHRASES: &[&str] = &[
    "not logged in",
    "/login",
    "unauthorized",
    "authenticat",
    "api key",
    "api_key",
    "api-key",
];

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

/// Tells a rate limit or a bad login by the HTTP status, or else by the words of the error.
pub fn fault_of(text: &str, status: Option<u64>) -> Option<Fault> {
    match status {
        Some(TOO_MANY_REQUESTS) => Some(Fault::RateLimit),
        Some(UNAUTHORIZED | FORBIDDEN) => Some(Fault::Auth),
        Some(_) | None => fault_in_words(&text.to_lowercase()),
    }
}

fn fault_in_words(text: &str) -> Option<Fault> {
    if mentions(text, TOO_MANY_REQUESTS, RATE_LIMIT_PHRASES) {
        Some(Fault::RateLimit)
    } else if mentions(text, UNAUTHORIZED, LOGIN_PHRASES) {
        Some(Fault::Auth)
    } else {
        None
    }
}

/// Whether `text` holds the status as a whole word, or any of the phrases.
fn mentions(text: &str, status: u64, phrases: &[&str]) -> bool {
    let status = status.to_string();
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());

    words.any(|word| word == status) || phrases.iter().any(|phrase| text.contains(phrase))
}
