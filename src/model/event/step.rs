//! The `step` and `step_started` events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::visitor::TextVisitor;

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub tool: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub input: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub output: Value,
    /// Whether it succeeded, if the agent says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ok: Option<bool>,
}

impl Step {
    /// Visits everything that could hold a secret.
    pub(super) fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.tool);
        visitor.value(&mut self.input);
        visitor.value(&mut self.output);
    }
}
