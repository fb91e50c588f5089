//! The `subject` column of `rules`.

use serde::{Deserialize, Serialize};

use crate::model::RuleSubject;
use crate::store::columns::json::Shape;

/// `{"command":[…]}`, `{"edit":"…"}` or `{"tool":"…"}`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredRuleSubject {
    Command(Vec<String>),
    Edit(String),
    Tool(String),
}

impl Shape for RuleSubject {
    type Stored = StoredRuleSubject;

    fn to_stored(&self) -> StoredRuleSubject {
        match self.clone() {
            Self::Command(words) => StoredRuleSubject::Command(words),
            Self::Edit(glob) => StoredRuleSubject::Edit(glob),
            Self::Tool(name) => StoredRuleSubject::Tool(name),
        }
    }

    fn from_stored(stored: StoredRuleSubject) -> Self {
        match stored {
            StoredRuleSubject::Command(words) => Self::Command(words),
            StoredRuleSubject::Edit(glob) => Self::Edit(glob),
            StoredRuleSubject::Tool(name) => Self::Tool(name),
        }
    }
}
