//! The `session` column of `agents`, and the `identity` column of `runs`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::plan_step::StoredPlanStep;
use crate::model::{
    Break, BreakKind, Identity, KeptPlanStep, SessionPrompt, SessionRow, SessionState,
};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// An agent's latest session.
#[derive(Serialize, Deserialize)]
pub struct StoredSession {
    id: Option<String>,
    identity: Option<StoredIdentity>,
    has_history: bool,
    last_message: Option<String>,
    state: StoredSessionState,
    refusal: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    plan: Vec<StoredPlanStep>,
}

/// The column is `NULL` while nothing is known.
impl Shape for SessionRow {
    type Stored = Option<StoredSession>;

    fn to_stored(&self) -> Option<StoredSession> {
        if *self == Self::default() {
            return None;
        }

        let Self {
            id,
            identity,
            has_history,
            last_message,
            state,
            refusal,
            plan,
        } = self.clone();

        Some(StoredSession {
            id: id.map(|id| id.to_string()),
            identity: identity.to_stored(),
            has_history,
            last_message,
            state: state.to_stored(),
            refusal,
            plan: plan.steps().iter().map(Shape::to_stored).collect(),
        })
    }

    fn from_stored(stored: Option<StoredSession>) -> Self {
        let Some(stored) = stored else {
            return Self::default();
        };

        let steps: Vec<KeptPlanStep> = stored.plan.into_iter().map(Shape::from_stored).collect();

        Self {
            id: stored.id.map(Into::into),
            identity: Shape::from_stored(stored.identity),
            has_history: stored.has_history,
            last_message: stored.last_message,
            state: Shape::from_stored(stored.state),
            refusal: stored.refusal,
            plan: steps.into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredIdentity {
    cwd: Option<String>,
    branch: Option<String>,
    model: Option<String>,
    task: Option<String>,
}

/// It is `NULL` while nothing is known.
impl Shape for Identity {
    type Stored = Option<StoredIdentity>;

    fn to_stored(&self) -> Option<StoredIdentity> {
        if *self == Self::default() {
            return None;
        }

        let Self {
            cwd,
            branch,
            model,
            task,
        } = self.clone();

        Some(StoredIdentity {
            cwd,
            branch,
            model,
            task,
        })
    }

    fn from_stored(stored: Option<StoredIdentity>) -> Self {
        let Some(stored) = stored else {
            return Self::default();
        };

        Self {
            cwd: stored.cwd,
            branch: stored.branch,
            model: stored.model,
            task: stored.task,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredSessionState {
    Nothing,
    YourTurn,
    Broken {
        #[serde(with = "spelling")]
        by: BreakKind,
        at: DateTime<Utc>,
        prompt: StoredSessionPrompt,
    },
}

impl Shape for SessionState {
    type Stored = StoredSessionState;

    fn to_stored(&self) -> StoredSessionState {
        match self {
            Self::Nothing => StoredSessionState::Nothing,
            Self::YourTurn => StoredSessionState::YourTurn,
            Self::Broken(Break { kind, at, prompt }) => StoredSessionState::Broken {
                by: *kind,
                at: *at,
                prompt: prompt.to_stored(),
            },
        }
    }

    fn from_stored(stored: StoredSessionState) -> Self {
        match stored {
            StoredSessionState::Nothing => Self::Nothing,
            StoredSessionState::YourTurn => Self::YourTurn,
            StoredSessionState::Broken { by, at, prompt } => Self::Broken(Break {
                kind: by,
                at,
                prompt: Shape::from_stored(prompt),
            }),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredSessionPrompt {
    Own,
    Said(String),
    GoOn,
}

impl Shape for SessionPrompt {
    type Stored = StoredSessionPrompt;

    fn to_stored(&self) -> StoredSessionPrompt {
        match self {
            Self::Own => StoredSessionPrompt::Own,
            Self::Said(text) => StoredSessionPrompt::Said(text.clone()),
            Self::GoOn => StoredSessionPrompt::GoOn,
        }
    }

    fn from_stored(stored: StoredSessionPrompt) -> Self {
        match stored {
            StoredSessionPrompt::Own => Self::Own,
            StoredSessionPrompt::Said(text) => Self::Said(text),
            StoredSessionPrompt::GoOn => Self::GoOn,
        }
    }
}
