//! The resume tokens of a session's prompts: `SESSION:CALL`, or a sub-agent's `SESSION:THREAD:CALL`.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::model::packed;
use crate::protocol::json::Loose;

/// The resume token for this frame's tool call.
///
/// A prompt has no id of its own, so it is paired with its call by tool and input.
pub fn of_call(frame: &Value) -> String {
    let mut input = frame["tool_input"].clone();

    // A question's input has gained these by the time that it has run.
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|key, _| key != "answers" && key != "annotations");
    }
    input.sort_all_objects();

    let mut hasher = DefaultHasher::new();
    frame["tool_name"].text().hash(&mut hasher);
    packed::text(&input).hash(&mut hasher);

    let session = frame["session_id"].text();
    let call = hasher.finish();

    match frame["agent_id"].text() {
        "" => format!("{session}:{call:x}"),
        thread => format!("{session}:{thread}:{call:x}"),
    }
}

/// Returns the thread of a token, if it is of this session. The main agent's is empty.
pub fn thread_of<'a>(token: &'a str, session: &str) -> Option<&'a str> {
    let rest = token.strip_prefix(session)?.strip_prefix(':')?;

    Some(rest.rsplit_once(':').map_or("", |(thread, _call)| thread))
}

/// Whether a token is that of this call, or of one of the questions in it.
pub fn is_of_call(token: &str, call: &str) -> bool {
    token
        .strip_prefix(call)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}
