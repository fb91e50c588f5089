//! What has become of a pause.

use serde::{Deserialize, Serialize};

use crate::model::{Decision, PauseState};

/// What has become of a pause, and at whose hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub state: PauseState,
    pub why: Option<String>,
    pub decision: Option<Decision>,
    pub by: Option<String>,
}
