//! What has become of a pause.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Decision, PauseState};

/// What has become of a pause, and at whose hand. It reads `resumed by ada, delivered`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub state: PauseState,
    pub why: Option<String>,
    pub decision: Option<Decision>,
    pub by: Option<String>,
}

impl Fate {
    /// Says who decided what, if anyone has: `resumed by ada`.
    pub fn decided(&self) -> Option<String> {
        let by = self.by.as_deref()?;

        match self.decision? {
            Decision::Resume => Some(format!("resumed by {by}")),
            Decision::Cancel => Some(format!("cancelled by {by}")),
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(decided) = self.decided() {
            write!(f, "{decided}, ")?;
        }

        match &self.why {
            Some(why) => write!(f, "{}: {why}", self.state),
            None => write!(f, "{}", self.state),
        }
    }
}
