//! What `run` was given for an agent, and the environment that it has been lent since.

use crate::config::{self, AgentSpec, Lacking};
use crate::model::{AgentName, Changes, Environment, Recipe, RecipeRow};

/// Where the environment of a `run` comes from.
enum RecipeEnvironment {
    /// This supervisor was given the `run`, and its environment with it.
    Original,
    /// Later callers have lent it these variables.
    Lent(Environment),
}

/// What lets an agent that `run` began outlive its supervisor.
pub struct RunRecipe {
    agent: AgentName,
    recipe: Option<Recipe>,
    environment: RecipeEnvironment,
    is_saved: bool,
}

impl RunRecipe {
    pub fn load(agent: &AgentName, recipe: Option<Recipe>) -> Self {
        Self {
            agent: agent.clone(),
            recipe,
            environment: RecipeEnvironment::Lent(Environment::new()),
            is_saved: true,
        }
    }

    /// Keeps the recipe of a new `run` or `watch` of this name, if that has one.
    pub fn replace(&mut self, recipe: Option<Recipe>) {
        self.is_saved &= self.recipe == recipe;
        self.recipe = recipe;
        self.environment = RecipeEnvironment::Original;
    }

    /// Adds variables to an environment that is not the original. Returns the agent as it then is.
    pub fn lend(&mut self, variables: Environment) -> Option<AgentSpec> {
        let recipe = self.recipe.as_ref()?;
        let RecipeEnvironment::Lent(env) = &mut self.environment else {
            return None;
        };

        env.extend(variables);
        config::keep_to_own_account(recipe, env);

        AgentSpec::for_run(self.agent.clone(), config::request_of(recipe, env.clone())).ok()
    }

    /// The variables that it has been lent, if its own went with an earlier supervisor.
    pub fn lent(&self) -> Option<&Environment> {
        match (&self.recipe, &self.environment) {
            (Some(_), RecipeEnvironment::Lent(env)) => Some(env),
            (None, _) | (_, RecipeEnvironment::Original) => None,
        }
    }

    /// The variables that its `run` had, and that it has not been lent.
    pub fn lacking(&self) -> Lacking {
        let both = self.recipe.as_ref().zip(self.lent());

        both.map(|(recipe, env)| Lacking::of(recipe, env))
            .unwrap_or_default()
    }

    pub fn mark_changed(&mut self) {
        self.is_saved = false;
    }

    pub fn save(&mut self, changes: &mut Changes) {
        if self.is_saved {
            return;
        }
        self.is_saved = true;

        let rows = match self.recipe {
            Some(_) => &mut changes.rows.recipes,
            None => &mut changes.removed.recipes,
        };

        rows.push(RecipeRow {
            agent: self.agent.clone(),
            recipe: self.recipe.clone().unwrap_or_default(),
        });
    }
}
