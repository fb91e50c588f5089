//! What an operator can do.

use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::ids::{AgentName, FindingId};

/// What an operator can do to pauses and agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Answer {
        /// The pause, as the operator named it.
        pause: String,
        answer: Answer,
    },
    Agent {
        agent: AgentName,
        verb: Verb,
    },
}

/// What an operator can do to one agent. Each is the command of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Start,
    /// `start --fresh`.
    StartAfresh,
    Stop,
    Interrupt,
    Hold,
    Release,
    Tick,
    Forget,
    Say(String),
    Retry(FindingId),
    Dismiss(FindingId),
}

/// What `attach` does about an agent that is in mid-turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MidTurn {
    /// It changes nothing, so that the operator can be asked.
    Refuse,
    Interrupt,
}
