//! Whose an AG-UI event is.

use serde_json::Value;

use crate::model::{ThreadId, limits, words};
use crate::protocol::json::Loose;

/// The sub-agent that an event, a message or an interrupt belongs to, if any.
pub fn thread_of(item: &Value) -> Option<ThreadId> {
    let id = item["subagentRunId"].non_empty_text()?;

    Some(words::clip(&id, limits::NAME).into())
}
