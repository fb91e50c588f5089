//! How a turn of Claude Code ended.

use serde_json::Value;

use crate::model::{Fault, Outcome};
use crate::protocol::json::Loose;
use crate::protocol::outcome::{failure, interrupted, success};

/// Returns the outcome that a `result` frame reports.
pub fn outcome(result: &Value) -> Outcome {
    let subtype = result["subtype"].text();
    let text = result_text(result);

    // A model error has the subtype `success`, so `is_error` decides.
    let is_error = result["is_error"].as_bool();
    let has_failed = is_error.unwrap_or(subtype.starts_with("error"));

    if !has_failed {
        return success(&text);
    }

    if result["terminal_reason"].text().starts_with("aborted") {
        return interrupted();
    }

    if subtype == "error_max_budget_usd" {
        return Outcome {
            fault: Some(Fault::Budget),
            ..failure(&text, None)
        };
    }

    let summary = if text.is_empty() { subtype } else { &text };

    failure(summary, result["api_error_status"].as_u64())
}

/// Its last message, or else its errors.
fn result_text(result: &Value) -> String {
    if let Some(text) = result["result"].non_empty_text() {
        return text;
    }

    let errors: Vec<&str> = result["errors"].items().iter().map(Value::text).collect();

    errors.join("; ")
}
