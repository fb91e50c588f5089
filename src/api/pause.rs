//! A pause as others see it: whole, as one line of a list, and on the console's card.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::activity::Activity;
use super::fate::Fate;
use crate::model::{AgentName, Decision, Gate, Object, PauseState, Time, ToolCall, packed};

/// A pause, open or closed. Its JSON is public: fields may be added, and never removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PauseEntry {
    /// Its number, and in a fleet its host too.
    pub id: String,
    pub agent: AgentName,
    #[serde(with = "packed::field")]
    pub resume_token: Value,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub detail: Option<String>,
    pub options: Vec<String>,
    #[serde(default, with = "packed::field::shrunk")]
    pub input: Option<Value>,
    pub risky: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub closed_at: Option<Time>,
    pub state: PauseState,
    /// Why it is in that state, where the state alone does not say.
    pub why: Option<String>,
    pub decision: Option<Decision>,
    pub note: Option<String>,
    pub option: Option<String>,
    /// Who answered it.
    pub by: Option<String>,
    /// The standing rule that answered it. Of several it is the first, and `by` names them all.
    #[serde(default)]
    pub rule: Option<String>,
    /// Whether there is a way to send it an answer.
    pub answerable: bool,
    /// Its source has not been heard from since a disconnection, so it may no longer wait.
    pub unconfirmed: bool,
    /// The tool that it asks leave to use.
    #[serde(default)]
    pub tool: Option<String>,
    /// The shell command that the tool would run.
    #[serde(default)]
    pub command: Option<String>,
    /// The folder that the tool works in, if that is known.
    #[serde(default)]
    pub cwd: Option<String>,
    /// The fields of the tool's input that `detail` does not show. With no tool, whatever else the
    /// pause carried.
    #[serde(
        default,
        skip_serializing_if = "Object::is_empty",
        with = "packed::field::shrunk"
    )]
    pub other_fields: Object,
    /// Whether several of its options may be chosen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub multiple: bool,
}

impl PauseEntry {
    pub fn is_open(&self) -> bool {
        self.state == PauseState::Open
    }

    /// Returns what has become of it.
    pub fn ending(&self) -> Fate {
        Fate {
            state: self.state,
            why: self.why.clone(),
            decision: self.decision,
            by: self.by.clone(),
        }
    }
}

/// A pause in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PauseLine {
    pub id: String,
    pub agent: AgentName,
    pub headline: String,
    pub risky: bool,
    pub opened_at: Time,
    pub expires_at: Option<Time>,
    pub closed_at: Option<Time>,
    /// `ending` in words.
    pub fate: String,
    /// A host of an earlier version sends none.
    #[serde(default)]
    pub ending: Option<Fate>,
    pub note: Option<String>,
}

/// The selected pause, with what led up to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub pause: PauseEntry,
    pub lead_up: Vec<Activity>,
    /// Whether its agent is held.
    pub is_held: bool,
    #[serde(default)]
    pub subject: Subject,
}

/// What a pause asks leave for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    ToolCall(ToolCall),
    /// Going on past one of dogwatch's own gates.
    Gate(Gate),
    /// Only its words say, or it comes from a host of an earlier version.
    #[default]
    Unstated,
}
