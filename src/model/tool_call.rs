//! A request to use a tool, whatever the protocol that made it.

use serde::{Deserialize, Serialize};

/// The call that a pause asks leave for. Its input, where the operator may edit it, is the pause's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// The folder that it works in, if the agent says.
    pub cwd: Option<String>,
    pub action: ToolAction,
}

/// What a tool call does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Run { command: String },
    Edit { paths: Vec<String> },
    Other,
}
