//! A `run` as it may be stored: with no secret in it, and of its environment only some names.

use std::collections::BTreeSet;

use super::stand_in::{holder_of, stand_in};
use crate::api::RunRequest;
use crate::model::{Environment, MASK, Protocol, Recipe, RecipeVariables};
use crate::protocol;
use crate::text::{self, Masker};

/// Stands for a secret that was given in full, and is in no variable. Later ones have a number too.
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
        unnamed: 0,
    };

    let command = scrubber.scrub_command(&request.command);
    let jq = request.jq.as_deref().map(|it| scrubber.scrub(it));
    let until = request.until.as_deref().map(|it| scrubber.scrub_line(it));

    let mut needed = scrubber.stand_ins.clone();
    let prompt = request.prompt.as_deref().map(|it| scrubber.scrub(it));

    // A session goes on without its first prompt, but a loop gives it again.
    if until.is_some() {
        needed.clone_from(&scrubber.stand_ins);
    }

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
    let mut useful = stand_ins.clone();

    for (name, value) in &request.env {
        if value.is_empty() {
            continue;
        }

        if chooses_account(request.protocol, name) {
            needed.insert(name.clone());
        } else if is_of_program(request.protocol, name) || text::is_secret_name(name) {
            useful.insert(name.clone());
        }
    }

    RecipeVariables {
        useful: useful.difference(&needed).cloned().collect(),
        needed: needed.into_iter().collect(),
        stand_ins: stand_ins.into_iter().collect(),
    }
}

/// Drops the variables that would move a `run` to an account, provider or home that it did not have.
pub fn keep_to_own_account(recipe: &Recipe, env: &mut Environment) {
    env.retain(|name, _| {
        !chooses_account(recipe.protocol, name) || recipe.variables.needed.contains(name)
    });
}

/// Whether a variable holds a key of the protocol's program, or says where its provider or files are.
fn chooses_account(protocol: Protocol, name: &str) -> bool {
    let names_a_place = PLACE_WORDS.iter().any(|word| name.contains(word));

    is_of_program(protocol, name) && (text::is_secret_name(name) || names_a_place)
}

fn is_of_program(protocol: Protocol, name: &str) -> bool {
    let program = protocol::spec(protocol).known_program();
    let prefixes = program.map_or(&[][..], |it| it.variable_prefixes);

    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Puts variables in the place of secrets, and remembers which.
struct Scrubber<'a> {
    env: &'a Environment,
    masker: &'a Masker,
    stand_ins: BTreeSet<String>,
    /// How many secrets have been met that are in no variable.
    unnamed: usize,
}

impl Scrubber<'_> {
    fn scrub(&mut self, text: &str) -> String {
        let mut text = text.to_owned();

        for (name, value) in self.env {
            if text.contains(value) && self.masker.mask(value) != *value {
                text = text.replace(value, &self.use_variable(name));
            }
        }

        let mut masked = self.masker.mask(&text).into_owned();
        if masked == text {
            return text;
        }

        while masked.contains(MASK) {
            masked = masked.replacen(MASK, &self.use_new_variable(), 1);
        }

        masked
    }

    /// Scrubs a shell line or one word, in which a value may be named like a secret.
    fn scrub_line(&mut self, line: &str) -> String {
        let mut scrubbed = line.to_owned();

        for secret in text::secrets_in_command(line) {
            if scrubbed.contains(secret) {
                scrubbed = scrubbed.replace(secret, &self.replace(secret));
            }
        }

        self.scrub(&scrubbed)
    }

    /// The value of an option such as `--api-key` is a secret, whatever it looks like.
    fn scrub_command(&mut self, words: &[String]) -> Vec<String> {
        let mut scrubbed = Vec::new();
        let mut previous = "";

        for word in words {
            if takes_a_secret(previous) && !word.starts_with('-') {
                scrubbed.push(self.replace(word));
            } else if let Some((option, value)) = word.split_once('=')
                && takes_a_secret(option)
            {
                scrubbed.push(format!("{option}={}", self.replace(value)));
            } else {
                scrubbed.push(self.scrub_line(word));
            }

            previous = word;
        }

        scrubbed
    }

    /// Returns what stands for a whole secret.
    fn replace(&mut self, secret: &str) -> String {
        match holder_of(secret, self.env) {
            Some(name) => self.use_variable(name),
            None => self.use_new_variable(),
        }
    }

    fn use_new_variable(&mut self) -> String {
        self.unnamed += 1;

        match self.unnamed {
            1 => self.use_variable(NOT_KEPT),
            number => self.use_variable(&format!("{NOT_KEPT}_{number}")),
        }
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
        let command = [
            "env",
            "GH_TOKEN=quince7",
            "claude",
            "--api-key",
            "plum",
            "--password=pear",
        ];

        let recipe = recipe_for(&command, &environment(&[]));

        assert_eq!(
            recipe.command.join(" "),
            "env GH_TOKEN=${DOGWATCH_RUN_SECRET} claude --api-key ${DOGWATCH_RUN_SECRET_2} \
             --password=${DOGWATCH_RUN_SECRET_3}"
        );
        assert_eq!(recipe.variables.needed.len(), 3);
    }

    #[test]
    fn a_later_callers_key_does_not_move_a_run_to_another_account() {
        let recipe = recipe_for(&[], &environment(&[("ANTHROPIC_BASE_URL", "u")]));
        let own = [("ANTHROPIC_BASE_URL", "u"), ("GH_TOKEN", "t")];
        let mut env = environment(&own);
        env.insert("ANTHROPIC_API_KEY".into(), "k".into());

        keep_to_own_account(&recipe, &mut env);

        assert_eq!(env, environment(&own));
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
