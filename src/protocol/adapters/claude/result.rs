//! How a turn of Claude Code ended, and the errors that it met on the way.

use std::mem;

use serde_json::Value;

use crate::model::{Amount, Fault, ModelError, Outcome, Time, lenient};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::{TOO_MANY_REQUESTS, failure_of, fault_of, interrupted, success};

/// The model of a message that Claude Code wrote itself, such as an error.
pub const NO_MODEL: &str = "<synthetic>";

const MILLISECONDS_PER_SECOND: f64 = 1_000.0;

/// What the frames before a result have said of why it may fail.
#[derive(Default)]
pub struct Errors {
    /// The kind of error that the main agent got in place of its last reply.
    kind: Option<String>,
    /// The limit that is refusing its requests.
    limit: Option<PlanLimit>,
    /// A hook has said that the turn is to go no further.
    is_stopped_by_hook: bool,
}

struct PlanLimit {
    resets_at: Option<Time>,
    needs_credits: bool,
}

impl Errors {
    /// Takes one of the main agent's `assistant` frames. A real reply shows that nothing is wrong.
    pub fn replied(&mut self, frame: &Value) {
        self.kind = frame["error"].non_empty_text();

        if self.kind.is_none() && !is_synthetic(frame) {
            self.limit = None;
        }
    }

    /// Takes the `rate_limit_info` of a `rate_limit_event`.
    pub fn limit_changed(&mut self, limit: &Value) {
        self.limit = None;

        // Past its plan's limit, it may go on with extra usage.
        if limit["status"] == "rejected" && limit["isUsingOverage"] != true {
            self.limit = Some(PlanLimit {
                resets_at: lenient::time(&limit["resetsAt"]).ok(),
                needs_credits: limit["errorCode"] == "credits_required",
            });
        }
    }

    pub fn stopped_by_hook(&mut self) {
        self.is_stopped_by_hook = true;
    }

    /// Reports an `api_retry` frame.
    pub fn retrying(&mut self, retry: &Value, out: &mut Out) {
        let kind = lenient::prose(&retry["error"]);
        let attempt = &retry["attempt"];
        let most = &retry["max_retries"];
        let status = retry["error_status"].as_u64();

        // A null status is a request that had no reply.
        let is_unanswered = retry.get("error_status") == Some(&Value::Null);
        let mut fault = typed_fault(&kind, &kind, status);
        if fault.is_none() && is_unanswered && kind == "unknown" {
            fault = Some(Fault::ProviderDown);
        }

        if let Ok(resets_at) = lenient::time(&retry["usage_limit"]["resets_at"]) {
            self.limit = Some(PlanLimit {
                resets_at: Some(resets_at),
                needs_credits: false,
            });
        }

        out.retrying(ModelError {
            text: format!("{kind} (retry {attempt} of {most})"),
            fault,
            retry_after: seconds(&retry["retry_delay_ms"]),
        });
    }

    /// Returns the outcome that a `result` frame reports, and forgets the turn's errors.
    pub fn outcome(&mut self, result: &Value) -> Outcome {
        let kind = self.kind.take().unwrap_or_default();
        let was_stopped_by_hook = mem::take(&mut self.is_stopped_by_hook);

        let subtype = result["subtype"].text();
        let reason = result["terminal_reason"].text();
        let text = result_text(result);

        if reason.starts_with("aborted") {
            return interrupted();
        }

        // A model error has the subtype `success`, so `is_error` decides.
        let is_error = result["is_error"].as_bool();
        if is_error.unwrap_or(subtype.starts_with("error")) {
            let summary = if text.is_empty() { subtype } else { &text };

            return self.failure(summary, &kind, result);
        }

        // Claude also gives a success for work that a hook kept it from.
        if was_stopped_by_hook && result["num_turns"] == 0 {
            return failure_of(&text, None);
        }

        match reason {
            "hook_stopped" => failure_of("a hook stopped the turn", None),
            "tool_deferred" => failure_of("a hook put off a tool call", None),
            "budget_exhausted" | "five_hour_line_reached" | "max_turns" => {
                self.failure(reason, &kind, result)
            }
            _ => success(&text),
        }
    }

    fn failure(&self, summary: &str, kind: &str, result: &Value) -> Outcome {
        let status = result["api_error_status"].as_u64();

        let fault = match (result["subtype"].text(), result["terminal_reason"].text()) {
            ("error_max_budget_usd", _) | (_, "budget_exhausted") => Some(Fault::Budget),
            (_, "five_hour_line_reached") => Some(Fault::RateLimit),
            ("error_max_turns" | "error_max_structured_output_retries", _) => None,
            // These are limits of the context, and not of the account.
            (_, "blocking_limit" | "prompt_too_long" | "rapid_refill_breaker") => None,
            // Nothing but the limit says why it failed.
            _ if kind.is_empty() && status.is_none() && self.limit.is_some() => {
                fault_of(summary, Some(TOO_MANY_REQUESTS))
            }
            _ => typed_fault(kind, summary, status),
        };

        match &self.limit {
            Some(limit) if is_lack(fault) && limit.needs_credits => {
                failure_of(summary, Some(Fault::OutOfCredit))
            }
            // A limit that says when it lifts is no empty account, whatever the words.
            Some(limit)
                if is_lack(fault) && kind != "billing_error" && limit.resets_at.is_some() =>
            {
                Outcome {
                    resets_at: limit.resets_at,
                    ..failure_of(summary, Some(Fault::RateLimit))
                }
            }
            Some(_) | None => failure_of(summary, fault),
        }
    }
}

/// Whether an `assistant` frame is Claude Code's own, and only says what its result will repeat.
pub fn is_synthetic(frame: &Value) -> bool {
    frame["message"]["model"] == NO_MODEL
}

fn is_lack(fault: Option<Fault>) -> bool {
    matches!(fault, Some(Fault::RateLimit | Fault::OutOfCredit))
}

/// The fault that one of Claude's kinds of error stands for. Its status and words decide only
/// where the kind does not.
pub fn typed_fault(kind: &str, text: &str, status: Option<u64>) -> Option<Fault> {
    match kind {
        "authentication_failed"
        | "oauth_org_not_allowed"
        | "verification_required"
        | "cloud_credential_error" => Some(Fault::Auth),
        "billing_error" | "account_on_hold" => Some(Fault::OutOfCredit),
        "overloaded" | "server_error" => Some(Fault::ProviderDown),
        "model_not_found" | "max_output_tokens" => None,
        // An older Claude gives this kind to an overloaded model too.
        "rate_limit" => fault_of(text, status.or(Some(TOO_MANY_REQUESTS))),
        "invalid_request" => fault_of("", status),
        _ => fault_of(text, status),
    }
}

fn seconds(milliseconds: &Value) -> Option<Amount> {
    let milliseconds = lenient::quantity(milliseconds).ok()?;

    Amount::from_f64(milliseconds.to_f64() / MILLISECONDS_PER_SECOND)
}

/// Its last message, or else its errors.
fn result_text(result: &Value) -> String {
    if let Some(text) = result["result"].non_empty_text() {
        return text;
    }

    let errors: Vec<&str> = result["errors"].items().iter().map(Value::text).collect();

    errors.join("; ")
}
