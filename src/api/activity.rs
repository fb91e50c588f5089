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
    pub parts: Vec<ActivityPart>,
}

/// A long part of an entry, such as a step's input or output. In JSON it is a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct ActivityPart {
    pub name: String,
    pub text: String,
}

impl From<[String; 2]> for ActivityPart {
    fn from([name, text]: [String; 2]) -> Self {
        Self { name, text }
    }
}

impl From<ActivityPart> for [String; 2] {
    fn from(part: ActivityPart) -> Self {
        [part.name, part.text]
    }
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
