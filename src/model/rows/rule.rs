//! Standing rules: what each says, and what is stored of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::aliases::Time;
use crate::model::answer::Decision;
use crate::model::ids::{AgentName, RuleId};
use crate::model::named::named;

/// A standing rule that is, or was, in force.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRow {
    pub id: RuleId,
    pub terms: RuleTerms,
    pub source: RuleSource,
    /// Who added it, and through what.
    pub added_by: String,
    pub added_at: Time,
    /// How many pauses it has answered.
    pub uses: u64,
    pub last_used_at: Option<Time>,
}

named! {
    /// Where a rule is written.
    RuleSource {
        Config = "config",
        /// Only in the store: it came from `rules add` or from the console.
        Added = "added",
    }
}

/// What a rule says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleTerms {
    pub decision: Decision,
    pub subject: RuleSubject,
    /// Sorted. With none, it is for every agent that we start.
    pub agents: Vec<AgentName>,
    /// When it ends. With none, it never expires.
    pub until: Option<Time>,
}

/// What a rule is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleSubject {
    /// A command's leading words.
    Command(Vec<String>),
    /// A glob of files, from the agent's folder.
    Edit(String),
    Tool(String),
}

impl RuleTerms {
    pub fn new(
        decision: Decision,
        subject: RuleSubject,
        mut agents: Vec<AgentName>,
        until: Option<Time>,
    ) -> Self {
        agents.sort();
        agents.dedup();

        Self {
            decision,
            subject,
            agents,
            until,
        }
    }

    pub fn resumes(&self) -> bool {
        self.decision == Decision::Resume
    }

    pub fn has_ended(&self, now: Time) -> bool {
        self.until.is_some_and(|until| until <= now)
    }
}

impl RuleSubject {
    /// Returns its key in the config, which is also its flag.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Command(_) => "command",
            Self::Edit(_) => "edit",
            Self::Tool(_) => "tool",
        }
    }

    /// Returns what is written after that key.
    pub fn written(&self) -> String {
        match self {
            Self::Command(words) => {
                let quoted = shlex::try_join(words.iter().map(String::as_str));

                // It fails only on a NUL, which no rule has.
                quoted.unwrap_or_default()
            }
            Self::Edit(text) | Self::Tool(text) => text.clone(),
        }
    }
}

/// `cargo test`, `edit src/**` or `tool WebFetch`.
impl fmt::Display for RuleSubject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(_) => f.write_str(&self.written()),
            Self::Edit(_) | Self::Tool(_) => write!(f, "{} {}", self.key(), self.written()),
        }
    }
}
