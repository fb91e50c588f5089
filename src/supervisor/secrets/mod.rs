//! The secrets that this supervisor has come across.

mod callers;
mod configured;

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use serde_json::Value;

use self::callers::CallersSecrets;
pub use self::callers::SecretsInUse;
use crate::config::{AgentSpec, Config};
use crate::model::{Environment, Object, TextVisitor};
use crate::os;
use crate::text::{self, Masker};

/// A masker that every thread shares. It forgets only what callers brought long ago.
#[derive(Default)]
pub struct Secrets {
    known: RwLock<Known>,
}

#[derive(Default)]
struct Known {
    masker: Arc<Masker>,
    /// The variables that the config's `secrets` names.
    declared: Vec<String>,
    /// Those of processes whose output is in a tail, which is masked only when it is read.
    lasting: BTreeSet<String>,
    of_callers: CallersSecrets,
}

impl Known {
    fn learn_for_good(&mut self, secrets: Vec<&str>) {
        self.lasting.extend(secrets.iter().map(|it| it.to_string()));

        Arc::make_mut(&mut self.masker).learn(secrets);
    }

    fn learn_from_caller(&mut self, secrets: Vec<&str>) -> SecretsInUse {
        let in_use = self.of_callers.add(&secrets);

        if self.of_callers.make_room() {
            let lasting = self.lasting.iter().map(String::as_str);

            let mut masker = Masker::default();
            masker.learn(lasting.chain(self.of_callers.all()));
            self.masker = Arc::new(masker);
        } else {
            Arc::make_mut(&mut self.masker).learn(secrets);
        }

        in_use
    }
}

impl Secrets {
    /// Returns a masker for the secrets that are known so far.
    pub fn masker(&self) -> Arc<Masker> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);

        known.masker.clone()
    }

    /// Returns `text` with its secrets masked.
    pub fn mask(&self, text: &str) -> String {
        self.masker().mask(text).into_owned()
    }

    /// Learns the secrets of a config, and of the environment that it was read in.
    pub fn learn_config(&self, config: &Config, env: &Environment) {
        let logins = configured::logins_of_config(config);

        self.learn(|known| {
            known.declared.clone_from(&config.secrets);
            known.learn_for_good(configured::of_config(config, env));
            known.learn_for_good(logins.iter().map(String::as_str).collect());
        });
    }

    /// Learns the secrets of an agent that is not in the config.
    pub fn learn_agent(&self, spec: &AgentSpec, config: &Config) {
        let logins = configured::logins_of_agent(spec);

        self.learn(|known| {
            known.learn_for_good(configured::of_agent(spec, config));
            known.learn_for_good(logins.iter().map(String::as_str).collect());
        });
    }

    /// Learns the secrets among the variables that an agent is given.
    pub fn learn_variables(&self, env: &Environment) {
        self.learn(|known| known.learn_for_good(text::secrets_in_variables(env, &known.declared)));
    }

    /// Learns the secrets among a caller's variables. They are not forgotten while the result is held.
    pub fn learn_from_caller(&self, env: &Environment) -> SecretsInUse {
        self.learn(|known| {
            known.learn_from_caller(text::secrets_in_variables(env, &known.declared))
        })
    }

    /// Keeps a caller's secrets for good.
    pub fn keep(&self, secrets: &SecretsInUse) {
        self.learn(|known| known.learn_for_good(secrets.all().collect()));
    }

    /// Changes what is known, and has the log masked with the result.
    fn learn<T>(&self, lesson: impl FnOnce(&mut Known) -> T) -> T {
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);

        let learnt = lesson(&mut known);
        os::mask_log_with(known.masker.clone());

        learnt
    }
}

impl TextVisitor for Secrets {
    fn text(&self, text: &mut String) {
        self.masker().text(text);
    }

    fn unfinished_text(&self, text: &mut String) {
        self.masker().unfinished_text(text);
    }

    fn name(&self, name: &mut String) {
        self.masker().name(name);
    }

    fn value(&self, value: &mut Value) {
        self.masker().value(value);
    }

    fn field(&self, name: &str, value: &mut Value) {
        self.masker().field(name, value);
    }

    fn object(&self, object: &mut Object) {
        self.masker().object(object);
    }
}

/// Returns a masker for a process that handles agent text with no supervisor.
pub fn masker_for(config: &Config, env: &Environment) -> Masker {
    let mut masker = Masker::default();
    masker.learn(configured::of_config(config, env));
    masker.learn(
        configured::logins_of_config(config)
            .iter()
            .map(String::as_str),
    );

    masker
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MASK;

    fn env_with(token: &str) -> Environment {
        Environment::from([("JOB_TOKEN".into(), token.into())])
    }

    #[test]
    fn past_the_bound_only_what_nobody_uses_any_more_is_forgotten() {
        let secrets = Secrets::default();
        secrets.learn_variables(&env_with("of-an-agent"));
        secrets.keep(&secrets.learn_from_caller(&env_with("of-an-exec")));
        let _connected = secrets.learn_from_caller(&env_with("of-a-connection"));
        secrets.learn_from_caller(&env_with("long-gone"));

        for round in 0..11 {
            let variable = |number| (format!("T{number}_TOKEN"), format!("{round}x{number:05}"));

            secrets.learn_from_caller(&(0..1_000).map(variable).collect());
            secrets.learn_from_caller(&env_with("comes-again"));
        }

        for kept in [
            "of-an-agent",
            "of-an-exec",
            "of-a-connection",
            "comes-again",
            "7x00001",
        ] {
            assert_eq!(secrets.mask(kept), MASK);
        }
        assert_eq!(secrets.mask("long-gone"), "long-gone");
    }
}
