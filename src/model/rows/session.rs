//! What is stored of an agent's latest session.

use serde::{Deserialize, Serialize};

use crate::model::{OwnPlan, SessionId, Time, named};

/// The conversation that an agent is in, or was last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionRow {
    /// `None` until the agent's program has named it.
    pub id: Option<SessionId>,
    pub identity: Identity,
    /// The model has replied in it, so something would be lost with it.
    pub has_history: bool,
    pub last_message: Option<String>,
    pub state: SessionState,
    /// Why the agent's program would not open it, the last time that it was asked to.
    pub refusal: Option<String>,
    pub plan: OwnPlan,
}

/// What tells one session from another, for a person. Its JSON is public.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub model: Option<String>,
    /// How its first prompt begins, or the name of its prompt file.
    pub task: Option<String>,
}

/// What a session waits for.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SessionState {
    #[default]
    Nothing,
    /// Its turn has ended, and it waits for the operator's next prompt.
    YourTurn,
    Broken(Break),
}

/// A run that was ended in mid-work, through no fault or wish of anyone's.
#[derive(Clone, Debug, PartialEq)]
pub struct Break {
    pub kind: BreakKind,
    pub at: Time,
    /// What the model is to be told when it goes on.
    pub prompt: SessionPrompt,
}

// What broke a run off. A doc comment here would go into the config's schema.
named! {
    #[derive(schemars::JsonSchema)]
    BreakKind {
        Limit = "limit",
        Restart = "restart",
    }
}

/// What a run in a session is told.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SessionPrompt {
    /// The agent's own prompt.
    #[default]
    Own,
    /// Words of the operator's.
    Said(String),
    /// That it was broken off, and is to go on.
    GoOn,
}
