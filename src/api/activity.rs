//! An agent's feed.

use serde::{Deserialize, Serialize};

use crate::model::{Time, named};

/// One entry of an agent's feed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub at: Time,
    pub tone: Tone,
    /// One word for what kind of thing happened.
    pub label: String,
    pub text: String,
    /// Named parts, such as a step's input and output.
    pub parts: Vec<(String, String)>,
}

named! {
    /// What an entry means to the operator. The console picks its colour by this.
    Tone {
        Plain = "plain",
        Quiet = "quiet",
        Good = "good",
        Bad = "bad",
        Ask = "ask",
    }
}
