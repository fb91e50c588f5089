//! Every secret that this supervisor has come across.

use std::sync::{Arc, PoisonError, RwLock};

use crate::config::{AgentSpec, Config, Endpoint, Program, Task};
use crate::model::{Environment, Object, TextVisitor};
use crate::os;
use crate::text::{self, Masker};

/// A masker that every thread shares, and that only ever learns more.
#[derive(Default)]
pub struct Secrets {
    known: RwLock<Known>,
}

#[derive(Default)]
struct Known {
    masker: Arc<Masker>,
    /// The variables that the config's `secrets` names.
    declared: Vec<String>,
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
        self.learn(|masker, declared| {
            declared.clone_from(&config.secrets);
            learn_config(masker, config, env);
        });
    }

    /// Learns the secrets of an agent that is not in the config.
    pub fn learn_agent(&self, spec: &AgentSpec, config: &Config) {
        self.learn(|masker, _| learn_agent(masker, spec, config));
    }

    /// Learns the secrets among a caller's variables.
    pub fn learn_variables(&self, env: &Environment) {
        self.learn(|masker, declared| masker.learn_variables(env, declared));
    }

    /// Changes the masker and the declared names, and has the log masked with the result.
    fn learn(&self, lesson: impl FnOnce(&mut Masker, &mut Vec<String>)) {
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        let Known { masker, declared } = &mut *known;

        lesson(Arc::make_mut(masker), declared);
        os::mask_log_with(masker.clone());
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

    fn object(&self, object: &mut Object) {
        self.masker().object(object);
    }
}

/// Returns a masker for a process that handles agent text with no supervisor.
pub fn masker_for(config: &Config, env: &Environment) -> Masker {
    let mut masker = Masker::default();
    learn_config(&mut masker, config, env);

    masker
}

fn learn_config(masker: &mut Masker, config: &Config, env: &Environment) {
    masker.learn_variables(env, &config.secrets);

    for spec in &config.agents {
        learn_agent(masker, spec, config);
    }

    for check in config.checks.values() {
        learn_task(masker, &check.task, config);
    }

    for (_, task) in config.own_tasks() {
        learn_task(masker, task, config);
    }

    if let Some(fleet) = &config.fleet {
        masker.learn(fleet.server.token.as_deref());
        masker.learn(text::secrets_in_url(&fleet.server.url));
    }
}

fn learn_agent(masker: &mut Masker, spec: &AgentSpec, config: &Config) {
    for settings in spec.all_settings() {
        masker.learn_variables(&settings.env, &config.secrets);

        if let Some(inherited) = settings.base_env.as_deref() {
            masker.learn_variables(inherited, &config.secrets);
        }
    }

    for (_, task) in spec.work() {
        learn_task(masker, task, config);
    }

    let Some(subscription) = spec.subscription() else {
        return;
    };

    if let Some(endpoint) = subscription.endpoint() {
        learn_endpoint(masker, endpoint);
    }

    if let Some(url) = &subscription.answer_url {
        masker.learn(text::secrets_in_url(url));
    }

    masker.learn(subscription.frames.all().flat_map(text::secrets_in_frame));
}

fn learn_task(masker: &mut Masker, task: &Task, config: &Config) {
    masker.learn_variables(&task.settings.env, &config.secrets);

    if let Program::Http(endpoint) = &task.program {
        learn_endpoint(masker, endpoint);
    }
}

fn learn_endpoint(masker: &mut Masker, endpoint: &Endpoint) {
    let mut secrets = Vec::new();

    for (name, value) in &endpoint.headers {
        secrets.extend(text::secrets_in_header(name, value));
    }
    secrets.extend(text::secrets_in_url(&endpoint.url));
    secrets.retain(|secret| !text::is_placeholder(secret));

    masker.learn(secrets);
}
