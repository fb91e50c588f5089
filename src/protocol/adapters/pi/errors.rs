//! What Pi says when something goes wrong.

use serde_json::Value;

use super::dialogs::seconds;
use crate::model::{Fault, ModelError, Outcome, ToolServerState};
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::{failure_of, fault_of, interrupted};

/// The first line of the notice that lists MCP servers, one to a line.
const MCP_NOTICE: &str = "MCP servers need attention:";

/// Returns the failure that a reply of the model ended in, if it did.
pub fn reply_failure(message: &Value) -> Option<Outcome> {
    let text = match message["stopReason"].text() {
        "error" => return Some(failure(message["errorMessage"].text())),
        "aborted" => return Some(interrupted()),
        "length" => "the model's reply was cut off at its token limit",
        "deferred" => "the provider deferred the model's reply",
        _ => return None,
    };

    Some(failure_of(text, None))
}

pub fn failure(text: &str) -> Outcome {
    failure_of(text, fault(text))
}

/// Reads a frame that announces a retry.
pub fn retry(frame: &Value) -> ModelError {
    let text = frame["errorMessage"].text();

    ModelError {
        text: text.into(),
        fault: fault(text),
        retry_after: seconds(&frame["delayMs"]),
    }
}

/// Reports each MCP server that `notice` says is down. Pi has no frame for that.
pub fn report_tool_servers(notice: &str, out: &mut Out) {
    let Some(list) = notice.strip_prefix(MCP_NOTICE) else {
        return;
    };

    for line in list.lines() {
        if let Some((name, state)) = line.trim().split_once(": ")
            && (state.starts_with("failed") || state == "needs sign-in")
        {
            out.tool_server(name, ToolServerState::Down, Some(state.into()));
        }
    }
}

/// Pi's errors have no type, but begin with the HTTP status where there was one.
fn fault(text: &str) -> Option<Fault> {
    let status = text.split([' ', ':']).next();

    fault_of(text, status.and_then(|word| word.parse().ok()))
}
