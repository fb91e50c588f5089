//! Every secret that this supervisor has come across.

use std::sync::{Arc, PoisonError, RwLock};

use crate::config::{AgentSpec, Config, Endpoint, Program, Task};
use crate::model::{Environment, Object, TextVisitor, words};
use crate::text::{self, Masker};

/// Of a line that is quoted in a complaint, this much is shown.
const QUOTED_BYTES: usize = 200;

#[derive(Default)]
pub struct Secrets {
    masker: RwLock<Arc<Masker>>,
    /// The config's `secrets`.
    declared: RwLock<Vec<String>>,
}

impl Secrets {
    pub fn masker(&self) -> Arc<Masker> {
        self.masker
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn learn_config(&self, config: &Config, env: &Environment) {
        self.declared
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .clone_from(&config.secrets);
        self.learn(|masker| masker.learn_config(config, env));
    }

    pub fn learn_variables(&self, env: &Environment) {
        self.learn(|masker| {
            masker.learn_variables(
                env,
                &self.declared.read().unwrap_or_else(PoisonError::into_inner),
            )
        });
    }

    pub fn learn(&self, lesson: impl FnOnce(&mut Masker)) {
        lesson(Arc::make_mut(
            &mut self.masker.write().unwrap_or_else(PoisonError::into_inner),
        ));

        crate::os::mask_log_with(self.masker());
    }
}

impl TextVisitor for Secrets {
    fn text(&self, text: &mut String) {
        self.masker().text(text);
    }

    fn name(&self, name: &mut String) {
        self.masker().name(name);
    }

    fn object(&self, object: &mut Object) {
        self.masker().object(object);
    }
}

impl Masker {
    fn learn_config(&mut self, config: &Config, env: &Environment) {
        self.learn_variables(env, &config.secrets);
        for spec in &config.agents {
            self.learn_agent(spec, config);
        }
        let tasks = config
            .checks
            .values()
            .map(|check| &check.task)
            .chain(config.own_tasks().map(|(_, task)| task));
        for task in tasks {
            self.learn_task(task, config);
        }
        if let Some(server) = config.fleet.as_ref().map(|fleet| &fleet.server) {
            self.learn(
                server
                    .token
                    .as_deref()
                    .into_iter()
                    .chain(text::secrets_in_url(&server.url)),
            );
        }
    }

    pub(super) fn learn_agent(&mut self, spec: &AgentSpec, config: &Config) {
        for settings in spec.all_settings() {
            self.learn_variables(
                settings
                    .env
                    .iter()
                    .chain(settings.base_env.as_deref().into_iter().flatten()),
                &config.secrets,
            );
        }
        for (_, task) in spec.work() {
            self.learn_task(task, config);
        }
        if let Some(subscription) = spec.subscription() {
            if let Some(endpoint) = subscription.endpoint() {
                self.learn_endpoint(endpoint);
            }
            self.learn(
                subscription
                    .answer_url
                    .iter()
                    .flat_map(|url| text::secrets_in_url(url)),
            );
        }
    }

    fn learn_task(&mut self, task: &Task, config: &Config) {
        self.learn_variables(&task.settings.env, &config.secrets);
        if let Program::Http(endpoint) = &task.program {
            self.learn_endpoint(endpoint);
        }
    }

    fn learn_endpoint(&mut self, endpoint: &Endpoint) {
        let headers = endpoint
            .headers
            .iter()
            .filter_map(|(name, value)| text::secrets_in_header(name, value));
        self.learn(
            headers
                .chain(text::secrets_in_url(&endpoint.url))
                .filter(|secret| !text::is_placeholder(secret)),
        );
    }

    /// Why a line was skipped, and how it began. It is masked before it is shortened.
    pub fn complaint(&self, (why, line): &(String, String)) -> String {
        let line = words::line(
            &self.tail_line(
                line.trim_end_matches('…').as_bytes(),
                text::Missing {
                    start: false,
                    end: line.ends_with('…'),
                },
            ),
            QUOTED_BYTES,
        );
        let why = self.mask(why);
        if line.is_empty() {
            why.into_owned()
        } else {
            format!("{why}: {line}")
        }
    }
}

/// For a process that handles agent text with no supervisor.
pub fn masker_for(config: &Config, env: &Environment) -> Masker {
    let mut masker = Masker::default();
    masker.learn_config(config, env);
    masker
}
