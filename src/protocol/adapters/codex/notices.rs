//! The notifications that change nothing in the adapter: what each shows, or why it is passed over.

use serde_json::Value;

use super::errors;
use crate::model::{ToolServerState, lenient};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// They show real work, and a later notification has the result.
const PROGRESS: &[&str] = &[
    "item/autoApprovalReview/started",
    "item/fileChange/outputDelta",
    "item/mcpToolCall/progress",
    "item/reasoning/summaryPartAdded",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "thread/compacted",
    "turn/diff/updated",
];

/// They hold a remark for the user, which goes to the tail.
const REMARKS: &[&str] = &[
    "configWarning",
    "deprecationNotice",
    "guardianWarning",
    "modelProvider/authRecoveryCompleted",
    "modelProvider/authRecoveryStarted",
    "warning",
];

/// The starts of the names of those that say nothing of the work.
const PASSED_OVER: &[&str] = &[
    // Status, which turns and requests tell better.
    "autoApprovalReview/strictReviewRequired",
    "hook/started",
    "model/safetyBuffering/",
    "model/verification",
    "turn/moderationMetadata",
    // The state of Codex's own screens and account.
    "account/gatewayOAuth/",
    "account/login/",
    "account/updated",
    "app/list/",
    "project/changed",
    "remoteControl/",
    "skills/changed",
    "thread/archived",
    "thread/attachment/",
    "thread/deleted",
    "thread/environment/",
    "thread/name/",
    "thread/prediction/",
    "thread/project/",
    "thread/queue/",
    "thread/readState/",
    "thread/reverted",
    "thread/section/",
    "thread/unarchived",
    "windows/",
    "windowsSandbox/",
    // They follow requests that we never make.
    "command/exec/",
    "externalAgentConfig/",
    "fs/changed",
    "fuzzyFileSearch/",
    "mcpServer/event/",
    "mcpServer/oauthLogin/",
    "process/",
    "rawResponse/",
    "rawResponseItem/",
    "thread/realtime/",
    "thread/sample/",
    "thread/search/",
];

/// Reports what a notification says.
pub fn report(frame: &Value, out: &mut Out) {
    let params = &frame["params"];

    match frame["method"].text() {
        "error" if params["willRetry"] == true => out.retrying(errors::retry(&params["error"])),
        // The turn's end repeats it.
        "error" => {}
        "mcpServer/startupStatus/updated" => tool_server(params, out),
        "item/autoApprovalReview/completed" => auto_review(params, out),
        "hook/completed" => hook(&params["run"], out),
        method if REMARKS.contains(&method) => remark(params, out),
        method if PASSED_OVER.iter().any(|start| method.starts_with(start)) => {}
        method if PROGRESS.contains(&method) || is_delta(method) => out.at_work(),
        method => out.unknown(method, frame),
    }
}

/// A stream that a later Codex adds would flood the log if it were kept.
fn is_delta(method: &str) -> bool {
    method.to_lowercase().ends_with("delta")
}

fn remark(params: &Value, out: &mut Out) {
    let message = params["message"].non_empty_text();

    if let Some(text) = message.or_else(|| params["summary"].non_empty_text()) {
        out.noise(text);
    }
}

fn tool_server(params: &Value, out: &mut Out) {
    let name = params["name"].text();

    match params["status"].text() {
        "ready" => out.tool_server(name, ToolServerState::Up, None),
        "failed" => {
            let error = params["error"].non_empty_text();
            let why = error.or_else(|| params["failureReason"].non_empty_text());

            out.tool_server(name, ToolServerState::Down, why);
        }
        // It is starting, or Codex no longer wants it.
        _ => {}
    }
}

/// Codex's own reviewer, which the agent's `args` may ask for, has decided a request.
fn auto_review(params: &Value, out: &mut Out) {
    let action = &params["action"];

    if matches!(params["review"]["status"].text(), "denied" | "timedOut") {
        let what = action["toolName"].as_str().or(action["type"].as_str());

        out.deny(what.unwrap_or("request"));
    } else {
        out.at_work();
    }
}

/// One of the user's own hooks has run.
fn hook(run: &Value, out: &mut Out) {
    let status = run["status"].text();
    if !matches!(status, "failed" | "blocked" | "stopped") {
        return;
    }

    let entries = run["entries"].items().iter();
    let texts: Vec<&str> = entries.map(|entry| entry["text"].text()).collect();
    let event = lenient::prose(&run["eventName"]);

    out.noise(format!("hook {event} {status}: {}", texts.join(" ")));
}
