//! An operator's answer to a pause.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::named::named;
use super::packed;

named! {
    /// Whether a paused agent may go on.
    Decision {
        Resume = "resume",
        Cancel = "cancel",
    }
}

/// A decision, and whatever the operator sent with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub decision: Decision,
    pub note: Option<String>,
    /// The chosen option. Several are joined by commas, so a reader that knows of only one refuses them.
    pub option: Option<String>,
    /// Each chosen option, where there may be several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// The pause's input, as the operator edited it.
    #[serde(default, with = "packed::field")]
    pub input: Option<Value>,
}

impl Answer {
    /// Returns a decision with nothing added.
    pub fn plain(decision: Decision) -> Self {
        Self {
            decision,
            note: None,
            option: None,
            options: Vec::new(),
            input: None,
        }
    }

    /// Returns the options that it chooses: none, one or several.
    pub fn chosen(&self) -> &[String] {
        if self.options.is_empty() {
            self.option.as_slice()
        } else {
            &self.options
        }
    }

    /// Makes it choose these options and no others.
    pub fn choose(&mut self, options: Vec<String>) {
        self.option = if options.is_empty() {
            None
        } else {
            Some(options.join(", "))
        };

        self.options = if options.len() > 1 {
            options
        } else {
            Vec::new()
        };
    }

    pub fn resumes(&self) -> bool {
        self.decision == Decision::Resume
    }
}
