//! The `tool_server` event.

use serde::Serialize;

use crate::model::named::named;
use crate::model::visitor::TextVisitor;

/// What an agent says of one of its MCP servers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolServer {
    pub name: String,
    pub state: ToolServerState,
    /// Why it is down, if the agent says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl ToolServer {
    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.name(&mut self.name);
        visitor.optional_text(&mut self.why);
    }
}

named! {
    /// Whether an MCP server's tools can be used.
    ToolServerState {
        Up = "up",
        Down = "down",
    }
}
