//! An operator's answer to a pause.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::named::named;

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
    /// One of the pause's options.
    pub option: Option<String>,
    /// The pause's input, as the operator edited it.
    pub input: Option<Value>,
}

impl Answer {
    /// Returns a decision with nothing added.
    pub fn plain(decision: Decision) -> Self {
        Self {
            decision,
            note: None,
            option: None,
            input: None,
        }
    }

    pub fn resumes(&self) -> bool {
        self.decision == Decision::Resume
    }
}
