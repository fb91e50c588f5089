//! The usage windows of a Claude subscription, as budgets.

use serde_json::Value;

use crate::model::{Amount, Body, BudgetUpdate, PERCENT, lenient, limits, words};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// Claude says only what share of a window is used.
const WHOLE_WINDOW_PERCENT: i64 = 100;

/// Reports a budget for each window of a `rate_limit_info` that says how much is used.
pub fn report(limit: &Value, out: &mut Out) {
    let windows = &limit["unifiedWindows"];

    for (kind, window) in windows.as_object().into_iter().flatten() {
        report_window(kind, window, out);
    }

    // The frame's own fields are of the window that is nearest its end.
    let nearest = limit["rateLimitType"].text();
    if percent_used(&windows[nearest]).is_none() {
        report_window(nearest, limit, out);
    }
}

fn report_window(kind: &str, window: &Value, out: &mut Out) {
    let Some(used) = percent_used(window) else {
        return;
    };

    // A week's kind may go on to name a model, as `seven_day_opus` does.
    let (length, scope) = if kind == "five_hour" {
        ("5h", "")
    } else if let Some(scope) = kind.strip_prefix("seven_day") {
        ("week", scope)
    } else {
        return;
    };

    let name = format!("claude plan{}", scope.replace('_', " "));

    out.event(Body::Budget(BudgetUpdate {
        name: words::clip(&name, limits::NAME),
        limit: Amount::whole(WHOLE_WINDOW_PERCENT),
        used: Some(used),
        unit: Some(PERCENT.into()),
        window: Some(length.into()),
        resets_at: lenient::time(&window["resetsAt"]).ok(),
    }));
}

fn percent_used(window: &Value) -> Option<Amount> {
    if let Ok(share) = lenient::quantity(&window["utilization"]) {
        return Amount::from_f64(share.to_f64() * WHOLE_WINDOW_PERCENT as f64);
    }

    if window["status"] == "rejected" {
        Some(Amount::whole(WHOLE_WINDOW_PERCENT))
    } else {
        None
    }
}
