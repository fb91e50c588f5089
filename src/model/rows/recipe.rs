//! What is stored of a `run`, so that another supervisor can go on with it.

use std::path::PathBuf;
use std::time::Duration;

use crate::model::{AgentName, Amount, Protocol, SessionId};

#[derive(Clone, Debug, PartialEq)]
pub struct RecipeRow {
    pub agent: AgentName,
    pub recipe: Recipe,
}

/// What `run` was given, without its environment. Each secret has a `${VARIABLE}` in its place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub protocol: Protocol,
    pub prompt: Option<String>,
    pub prompt_file: Option<PathBuf>,
    pub command: Vec<String>,
    pub cwd: PathBuf,
    pub is_waited_for: bool,
    pub jq: Option<String>,
    pub timeout: Option<Duration>,
    pub until: Option<String>,
    pub budget: Option<Amount>,
    /// The session that it adopted.
    pub session: Option<SessionId>,
    pub variables: RecipeVariables,
}

/// The names of the variables of a `run` that matter. Their values are never kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecipeVariables {
    /// Those without which it would run another command, or use another account or home.
    pub needed: Vec<String>,
    /// Those that it may well use: its program's other settings, and other secrets.
    pub useful: Vec<String>,
    /// Those that stand in its texts for a secret.
    pub stand_ins: Vec<String>,
}
