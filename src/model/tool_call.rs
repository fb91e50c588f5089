//! A request to use a tool, whatever the protocol that made it.

use serde::{Deserialize, Serialize};

use super::visitor::TextVisitor;

/// The call that a pause asks leave for. Its input, where the operator may edit it, is the pause's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// The folder that it works in, if the agent says.
    pub cwd: Option<String>,
    pub action: ToolAction,
    /// The agent's own words for the call, where the pause quotes them in place of a sentence of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// What a tool call does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Run { command: String },
    Edit { paths: Vec<String> },
    Other,
}

impl ToolCall {
    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.tool);

        if let Some(cwd) = &mut self.cwd {
            visitor.text(cwd);
        }

        if let Some(title) = &mut self.title {
            visitor.text(title);
        }

        match &mut self.action {
            ToolAction::Run { command } => visitor.text(command),
            ToolAction::Edit { paths } => {
                for path in paths {
                    visitor.text(path);
                }
            }
            ToolAction::Other => {}
        }
    }
}
