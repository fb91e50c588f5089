//! The `step` and `step_started` events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::packed;
use crate::model::visitor::TextVisitor;

/// What agent programs call the tools with which they change files.
const EDITING_TOOLS: &[&str] = &[
    "edit",
    "write",
    "multiedit",
    "notebookedit",
    "delete",
    "move",
];

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub tool: String,
    #[serde(skip_serializing_if = "Value::is_null", with = "packed::field")]
    pub input: Value,
    #[serde(skip_serializing_if = "Value::is_null", with = "packed::field")]
    pub output: Value,
    /// Whether it succeeded, if the agent says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ok: Option<bool>,
    /// How its command ended, where the protocol has a field for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    /// Its changes to files as a unified diff, where the agent tells more of them than its input does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Its output went to the tail as it came. The log leaves this out.
    #[serde(skip)]
    pub was_streamed: bool,
}

impl Step {
    /// Whether it is sure to have changed a file.
    pub fn has_edited_a_file(&self) -> bool {
        let is_its_tool = |name: &&str| self.tool.eq_ignore_ascii_case(name);

        self.ok != Some(false) && EDITING_TOOLS.iter().any(is_its_tool)
    }

    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.tool);
        visitor.value(&mut self.input);
        visitor.value(&mut self.output);
        visitor.optional_text(&mut self.diff);
    }
}
