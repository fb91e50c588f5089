//! A `run` as it may be stored: with no secret in it, and of its environment only some names.

use std::collections::BTreeSet;

use crate::api::RunRequest;
use crate::model::{Environment, MASK, Recipe, RecipeVariables};
use crate::protocol;
use crate::text::{self, Masker};

/// Stands for a secret that was given in full, and is in no variable.
const NOT_KEPT: &str = "DOGWATCH_RUN_SECRET";

/// A program's variables that have these in their names choose its provider, or where it keeps its files.
const PLACE_WORDS: [&str; 4] = ["_URL", "_HOME", "_DIR", "_USE_"];

/// The variables that a `run` had, and that another environment lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lacking {
    /// Nothing is started without these.
    pub needed: Vec<String>,
    pub useful: Vec<String>,
}

impl Lacking {
    pub fn of(recipe: &Recipe, env: &Environment) -> Self {
        let unset = |names: &[String]| {
            let lacking = names.iter().filter(|name| !env.contains_key(*name));

            lacking.cloned().collect()
        };

        Self {
            needed: unset(&recipe.variables.needed),
            useful: unset(&recipe.variables.useful),
        }
    }
}

/// Returns what is kept of a `run`, if another supervisor could go on with it.
pub fn recipe_of(request: &RunRequest, masker: &Masker) -> Option<Recipe> {
    let spec = protocol::spec(request.protocol);
    let has_a_future = spec.sessions.is_some() || request.until.is_some();
    if !has_a_future || spec.is_reached_by_url() {
        return None;
    }

    let mut scrubber = Scrubber {
        env: &request.env,
        masker,
        stand_ins: BTreeSet::new(),
    };

    let command = scrubber.scrub_command(&request.command);
    let jq = request.jq.as_deref().map(|it| scrubber.scrub(it));
    let until = request.until.as_deref().map(|it| scrubber.scrub(it));

    // A session goes on without its first prompt, so that one's secrets are not needed.
    let needed = scrubber.stand_ins.clone();
    let prompt = request.prompt.as_deref().map(|it| scrubber.scrub(it));

    Some(Recipe {
        protocol: request.protocol,
        prompt,
        prompt_file: request.prompt_file.clone(),
        command,
        cwd: request.cwd.clone(),
        is_waited_for: request.wait,
        jq,
        timeout: request.timeout,
        until,
        budget: request.budget,
        session: request.session.clone(),
        variables: variables_of(request, needed, scrubber.stand_ins),
    })
}

/// Returns the `run` that a recipe stands for, in another environment.
pub fn request_of(recipe: &Recipe, env: Environment) -> RunRequest {
    let fill = |text: &String| {
        let mut filled = text.clone();

        for name in &recipe.variables.stand_ins {
            if let Some(value) = env.get(name) {
                filled = filled.replace(&stand_in(name), value);
            }
        }

        filled
    };

    RunRequest {
        name: None,
        protocol: recipe.protocol,
        prompt: recipe.prompt.as_ref().map(fill),
        prompt_file: recipe.prompt_file.clone(),
        command: recipe.command.iter().map(fill).collect(),
        url: None,
        cwd: recipe.cwd.clone(),
        wait: recipe.is_waited_for,
        jq: recipe.jq.as_ref().map(fill),
        timeout: recipe.timeout,
        until: recipe.until.as_ref().map(fill),
        budget: recipe.budget,
        session: recipe.session.clone(),
        env,
    }
}

/// Sorts the variables that matter. Those that its command rests on are `needed` already.
fn variables_of(
    request: &RunRequest,
    mut needed: BTreeSet<String>,
    stand_ins: BTreeSet<String>,
) -> RecipeVariables {
    let program = protocol::spec(request.protocol).known_program();
    let prefixes = program.map_or(&[][..], |it| it.variable_prefixes);
    let mut useful = stand_ins.clone();

    for (name, value) in &request.env {
        if value.is_empty() {
            continue;
        }

        let is_of_program = prefixes.iter().any(|prefix| name.starts_with(prefix));
        let is_secret = text::is_secret_name(name);
        let names_a_place = PLACE_WORDS.iter().any(|word| name.contains(word));

        if is_of_program && (is_secret || names_a_place) {
            needed.insert(name.clone());
        } else if is_of_program || is_secret {
            useful.insert(name.clone());
        }
    }

    RecipeVariables {
        useful: useful.difference(&needed).cloned().collect(),
        needed: needed.into_iter().collect(),
        stand_ins: stand_ins.into_iter().collect(),
    }
}

fn stand_in(variable: &str) -> String {
    format!("${{{variable}}}")
}

/// Puts variables in the place of secrets, and remembers which.
struct Scrubber<'a> {
    env: &'a Environment,
    masker: &'a Masker,
    stand_ins: BTreeSet<String>,
}

impl Scrubber<'_> {
    fn scrub(&mut self, text: &str) -> String {
        let mut text = text.to_owned();

        for (name, value) in self.env {
            if self.masker.mask(value) != *value && text.contains(value) {
                text = text.replace(value, &self.use_variable(name));
            }
        }

        let masked = self.masker.mask(&text);
        if masked == text {
            return text;
        }

        masked.replace(MASK, &self.use_variable(NOT_KEPT))
    }

    /// The value of an option such as `--api-key` is a secret, whatever it looks like.
    fn scrub_command(&mut self, words: &[String]) -> Vec<String> {
        let mut scrubbed = Vec::new();
        let mut previous = "";

        for word in words {
            scrubbed.push(match word.split_once('=') {
                _ if takes_a_secret(previous) && !word.starts_with('-') => self.replace(word),
                Some((option, value)) if takes_a_secret(option) => {
                    format!("{option}={}", self.replace(value))
                }
                Some(_) | None => self.scrub(word),
            });

            previous = word;
        }

        scrubbed
    }

    /// Returns what stands for a whole secret.
    fn replace(&mut self, secret: &str) -> String {
        let holder = self.env.iter().find(|(_, value)| *value == secret);

        self.use_variable(holder.map_or(NOT_KEPT, |(name, _)| name))
    }

    fn use_variable(&mut self, name: &str) -> String {
        self.stand_ins.insert(name.to_owned());

        stand_in(name)
    }
}

fn takes_a_secret(word: &str) -> bool {
    word.starts_with("--") && !word.contains('=') && text::is_secret_name(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Protocol;

    fn environment(pairs: &[(&str, &str)]) -> Environment {
        pairs
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect()
    }

    fn recipe_for(command: &[&str], env: &Environment) -> Recipe {
        let mut masker = Masker::default();
        masker.learn_variables(env, &[]);

        let given = Recipe {
            protocol: Protocol::Claude,
            command: command.iter().map(ToString::to_string).collect(),
            ..Recipe::default()
        };

        recipe_of(&request_of(&given, env.clone()), &masker).unwrap()
    }

    #[test]
    fn a_secret_in_the_command_is_kept_as_its_variable_and_comes_back_from_that() {
        let env = environment(&[("SHOP_TOKEN", "0123456789abcdef")]);
        let command = ["--header", "x: 0123456789abcdef", "${HOME}"];

        let recipe = recipe_for(&command, &env);

        assert_eq!(recipe.command, ["--header", "x: ${SHOP_TOKEN}", "${HOME}"]);
        assert_eq!(recipe.variables.needed, ["SHOP_TOKEN"]);
        assert_eq!(request_of(&recipe, env).command, command);
    }

    #[test]
    fn a_secret_that_is_in_no_variable_is_not_kept() {
        let recipe = recipe_for(&["--api-key", "plum", "--password=pear"], &environment(&[]));

        assert_eq!(
            recipe.command.join(" "),
            "--api-key ${DOGWATCH_RUN_SECRET} --password=${DOGWATCH_RUN_SECRET}"
        );
        assert_eq!(recipe.variables.needed, [NOT_KEPT]);
    }

    #[test]
    fn only_the_programs_own_account_and_places_are_needed() {
        let env = environment(&[
            ("ANTHROPIC_API_KEY", "k"),
            ("ANTHROPIC_BASE_URL", "u"),
            ("CLAUDE_CODE_MAX_RETRIES", "1"),
            ("GITHUB_TOKEN", "t"),
            ("EDITOR", "vi"),
        ]);
        let recipe = recipe_for(&[], &env);

        let lacking = Lacking::of(&recipe, &environment(&[("ANTHROPIC_API_KEY", "")]));

        assert_eq!(lacking.needed, ["ANTHROPIC_BASE_URL"]);
        assert_eq!(lacking.useful, ["CLAUDE_CODE_MAX_RETRIES", "GITHUB_TOKEN"]);
    }
}
