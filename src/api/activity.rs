//! An agent's feed.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::query::contains;
use crate::model::{CallState, Time, named};

/// One entry of an agent's feed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub at: Time,
    pub tone: Tone,
    /// One word for what kind of thing happened.
    pub label: String,
    /// One line, but for a prompt and for prose, which are whole.
    pub text: String,
    /// Empty unless the query asks for them.
    pub parts: Vec<ActivityPart>,
    /// It stays the same while the entry grows or ends, and later entries have higher ones. A host of
    /// the first release sends none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    #[serde(default, skip_serializing_if = "ActivityKind::is_news")]
    pub kind: ActivityKind,
    /// Whether it has parts that say more than `text`, sent or not.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub has_parts: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_of_sub_agent: bool,
}

impl Activity {
    /// Whether one of the parts that it was sent with has this text.
    pub fn has_in_parts(&self, search: &str) -> bool {
        self.parts.iter().any(|part| contains(&part.text, search))
    }
}

/// What an entry is in a conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActivityKind {
    /// What the agent was told.
    Prompt,
    /// What the agent says, as Markdown.
    Prose,
    /// A tool call. The label is its verb, such as `run`, and the text is what it acts on.
    Call(CallProgress),
    /// Anything else. The label says what.
    #[default]
    News,
}

impl ActivityKind {
    fn is_news(&self) -> bool {
        *self == Self::News
    }
}

/// How far a tool call has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallProgress {
    pub state: CallState,
    /// A few words on what came of it, such as `+2 -1` or `exit 101`. It may be empty.
    pub remark: String,
    /// How long it ran, less any wait for leave. `None` until it has ended, and where its start was not seen.
    pub seconds: Option<i64>,
}

/// A long part of an entry, such as a step's input or output. In JSON it is a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct ActivityPart {
    pub name: String,
    pub text: String,
}

impl ActivityPart {
    /// The name of a part whose text is a unified diff.
    pub const DIFF: &str = "diff";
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
