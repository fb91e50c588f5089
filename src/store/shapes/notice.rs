//! The `matter` of `notices`, the `buttons` of `phone_notices`, the waits in `meta`, and what `agents`
//! have been told of.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::{
    AskedWait, Decision, KnownButton, LimitKind, Matter, PauseId, ReportText, ToldCause, ToldLimit,
};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// What a notice is about, such as `{"pause":7}`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredMatter {
    Pause(u64),
    Verdict(String),
    Limit(String),
    YourTurn(String),
    Check(String),
    Withdrawal(String),
    Report { markdown: String, plain: String },
}

impl Shape for Matter {
    type Stored = StoredMatter;

    fn to_stored(&self) -> StoredMatter {
        match self {
            Self::Pause(id) => StoredMatter::Pause(id.get()),
            Self::Verdict(agent) => StoredMatter::Verdict(agent.to_stored()),
            Self::Limit(agent) => StoredMatter::Limit(agent.to_stored()),
            Self::YourTurn(agent) => StoredMatter::YourTurn(agent.to_stored()),
            Self::Check(name) => StoredMatter::Check(name.clone()),
            Self::Withdrawal(sequence_id) => StoredMatter::Withdrawal(sequence_id.clone()),
            Self::Report(text) => StoredMatter::Report {
                markdown: text.markdown.clone(),
                plain: text.plain.clone(),
            },
        }
    }

    fn from_stored(stored: StoredMatter) -> Self {
        match stored {
            StoredMatter::Pause(id) => Self::Pause(PauseId::new(id)),
            StoredMatter::Verdict(agent) => Self::Verdict(agent.into()),
            StoredMatter::Limit(agent) => Self::Limit(agent.into()),
            StoredMatter::YourTurn(agent) => Self::YourTurn(agent.into()),
            StoredMatter::Check(name) => Self::Check(name),
            StoredMatter::Withdrawal(sequence_id) => Self::Withdrawal(sequence_id),
            StoredMatter::Report { markdown, plain } => {
                Self::Report(Arc::new(ReportText { markdown, plain }))
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredButton {
    sha256: String,
    #[serde(with = "spelling")]
    decision: Decision,
}

impl Shape for KnownButton {
    type Stored = StoredButton;

    fn to_stored(&self) -> StoredButton {
        StoredButton {
            sha256: self.sha256.clone(),
            decision: self.decision,
        }
    }

    fn from_stored(StoredButton { sha256, decision }: StoredButton) -> Self {
        Self { sha256, decision }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredToldCause {
    code: String,
    gone_at: Option<DateTime<Utc>>,
}

impl Shape for ToldCause {
    type Stored = StoredToldCause;

    fn to_stored(&self) -> StoredToldCause {
        StoredToldCause {
            code: self.code.as_str().to_owned(),
            gone_at: self.gone_at,
        }
    }

    fn from_stored(stored: StoredToldCause) -> Self {
        Self {
            code: stored.code.into(),
            gone_at: stored.gone_at,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredToldLimit {
    #[serde(with = "spelling")]
    kind: LimitKind,
    at: DateTime<Utc>,
    lifts_at: DateTime<Utc>,
    in_force: bool,
}

impl Shape for ToldLimit {
    type Stored = StoredToldLimit;

    fn to_stored(&self) -> StoredToldLimit {
        StoredToldLimit {
            kind: self.kind,
            at: self.at,
            lifts_at: self.lifts_at,
            in_force: self.is_in_force,
        }
    }

    fn from_stored(stored: StoredToldLimit) -> Self {
        Self {
            kind: stored.kind,
            at: stored.at,
            lifts_at: stored.lifts_at,
            is_in_force: stored.in_force,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredAskedWait {
    recipient_sha256: String,
    until: DateTime<Utc>,
}

impl Shape for AskedWait {
    type Stored = StoredAskedWait;

    fn to_stored(&self) -> StoredAskedWait {
        StoredAskedWait {
            recipient_sha256: self.recipient_sha256.clone(),
            until: self.until,
        }
    }

    fn from_stored(stored: StoredAskedWait) -> Self {
        Self {
            recipient_sha256: stored.recipient_sha256,
            until: stored.until,
        }
    }
}
