//! What an operator can do.

use serde::{Deserialize, Serialize};

use super::{AgentName, Answer, FindingId};

/// What an operator can do to pauses and agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Answer { pause: String, answer: Answer },
    Agent { agent: AgentName, verb: Verb },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Start,
    Stop,
    Hold,
    Release,
    Tick,
    Forget,
    Say(String),
    Retry(FindingId),
    Dismiss(FindingId),
}
