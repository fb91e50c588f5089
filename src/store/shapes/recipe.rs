//! The `recipe` column of `recipes`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Amount, Protocol, Recipe, RecipeVariables};
use crate::store::columns::json::Shape;
use crate::store::columns::spelling;

/// What `run` was given.
#[derive(Serialize, Deserialize)]
pub struct StoredRecipe {
    #[serde(with = "spelling")]
    protocol: Protocol,
    prompt: Option<String>,
    prompt_file: Option<PathBuf>,
    command: Vec<String>,
    cwd: PathBuf,
    wait: bool,
    jq: Option<String>,
    timeout: Option<Duration>,
    until: Option<String>,
    budget: Option<<Amount as Shape>::Stored>,
    session: Option<String>,
    needed_variables: Vec<String>,
    useful_variables: Vec<String>,
    stand_ins: Vec<String>,
}

impl Shape for Recipe {
    type Stored = StoredRecipe;

    fn to_stored(&self) -> StoredRecipe {
        let Self {
            protocol,
            prompt,
            prompt_file,
            command,
            cwd,
            is_waited_for,
            jq,
            timeout,
            until,
            budget,
            session,
            variables,
        } = self.clone();

        StoredRecipe {
            protocol,
            prompt,
            prompt_file,
            command,
            cwd,
            wait: is_waited_for,
            jq,
            timeout,
            until,
            budget: budget.to_stored(),
            session: session.map(|id| id.to_string()),
            needed_variables: variables.needed,
            useful_variables: variables.useful,
            stand_ins: variables.stand_ins,
        }
    }

    fn from_stored(stored: StoredRecipe) -> Self {
        Self {
            protocol: stored.protocol,
            prompt: stored.prompt,
            prompt_file: stored.prompt_file,
            command: stored.command,
            cwd: stored.cwd,
            is_waited_for: stored.wait,
            jq: stored.jq,
            timeout: stored.timeout,
            until: stored.until,
            budget: Shape::from_stored(stored.budget),
            session: stored.session.map(Into::into),
            variables: RecipeVariables {
                needed: stored.needed_variables,
                useful: stored.useful_variables,
                stand_ins: stored.stand_ins,
            },
        }
    }
}
