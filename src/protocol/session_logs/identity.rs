//! Whose log a file is.

use serde::{Deserialize, Serialize};

use crate::model::{SessionId, limits};

/// What a log has said of its own session so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogIdentity {
    /// For a sub-agent, its own id.
    pub session: Option<SessionId>,
    /// The folder in which it began. Gemini CLI keeps that beside its logs, and not in them.
    pub cwd: Option<String>,
    /// The session that it was forked from, or whose sub-agent it is.
    pub parent: Option<SessionId>,
    pub is_sub_agent: bool,
    /// For a fork of Codex's, the earliest session whose history it is known to repeat.
    pub earliest_ancestor: Option<SessionId>,
}

/// Returns a session's id, unless the text cannot be one.
pub fn session_id(text: Option<&str>) -> Option<SessionId> {
    within(text, limits::NAME).map(SessionId::from)
}

/// Returns a folder's path, unless the text cannot be one.
pub fn folder(text: Option<&str>) -> Option<String> {
    within(text, limits::ADDRESS).map(str::to_owned)
}

/// A name that is too long is dropped whole, since a cut could leave half a secret unmasked.
pub fn within(text: Option<&str>, most_bytes: usize) -> Option<&str> {
    text.filter(|text| (1..=most_bytes).contains(&text.len()))
}
