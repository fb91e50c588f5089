//! Standing rules as others see them, and what can be asked about them.

use serde::{Deserialize, Serialize};

use crate::model::{AgentName, Decision, RuleSource, RuleTerms, Time, named};

/// A request about the standing rules. All but the first are refused to an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleRequest {
    List,
    /// Asks for the rules that have come from the config since an operator last asked.
    TakeNew,
    Add {
        rules: Vec<RuleTerms>,
        /// What the operator used, for the log.
        via: String,
    },
    Remove {
        id: String,
        via: String,
    },
}

/// A rule. Its JSON is public: fields may be added, and never removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleEntry {
    /// One that is `unconfirmed` has none yet.
    pub id: Option<String>,
    pub state: RuleState,
    pub decision: Decision,
    /// It has one of these three.
    pub command: Option<String>,
    pub edit: Option<String>,
    pub tool: Option<String>,
    /// With none, it is for every agent that we start.
    pub agents: Vec<AgentName>,
    pub until: Option<Time>,
    pub source: RuleSource,
    pub added_by: Option<String>,
    pub added_at: Option<Time>,
    pub uses: u64,
    pub last_used_at: Option<Time>,
    /// What it grants, as a sentence.
    pub text: String,
    /// What the operator may not expect of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
}

named! {
    /// Whether a rule answers pauses.
    RuleState {
        Active = "active",
        /// Its `until` has passed.
        Ended = "ended",
        /// It is in the config, and no operator has had that read since.
        Unconfirmed = "unconfirmed",
    }
}

/// Rules that have yet to be added, and what the operator is to know of them. They share one decision.
#[derive(Clone, Debug, PartialEq)]
pub struct TriedRules {
    pub rules: Vec<RuleTerms>,
    /// What each grants.
    pub grants: Vec<String>,
    pub caveats: Vec<String>,
    /// What they would have done.
    pub history: Vec<String>,
}
