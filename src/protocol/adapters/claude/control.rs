//! The envelopes of control requests, and of their replies.

use serde_json::{Value, json};

use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// Sends a request of ours. Its reply comes back under `id`.
pub fn ask(id: &str, request: &Value, out: &mut Out) {
    out.send(json!({"type": "control_request", "request_id": id, "request": request}));
}

/// Answers a request of Claude's.
pub fn reply(id: &Value, response: &Value, out: &mut Out) {
    out.send(json!({
        "type": "control_response",
        "response": {"subtype": "success", "request_id": id, "response": response},
    }));
}

/// Refuses a request that we cannot put to the operator, so that Claude does not wait on it.
pub fn refuse(id: &Value, request: &Value, out: &mut Out) {
    let subtype = request["subtype"].text();
    let error = format!("dogwatch does not support {subtype}");

    out.send(json!({
        "type": "control_response",
        "response": {"subtype": "error", "request_id": id, "error": error},
    }));
    out.unknown(&format!("unsupported {subtype}"), request);
    out.deny(request["subtype"].as_str().unwrap_or("request"));
}
