//! How agents come to be supervised: `up`, `reload`, `run` and `watch`.

use std::path::Path;
use std::sync::Arc;

use super::config_desk::{ConfigOrder, ConfigReading};
use super::driver::Driver;
use super::rule_desk::{self, Authority};
use super::secrets::Secrets;
use crate::api::{Reply, RunRequest, UpRequest, WatchRequest};
use crate::config::{self, AgentSpec, Config, Context};
use crate::engine::{Adoption, Input};
use crate::model::{AgentName, Environment, Problem, WarningTopic, first_free, words};
use crate::protocol;

/// What an order to read the config comes to, as things stand.
pub enum ConfigStep {
    Read(ConfigReading),
    Reply(Reply),
}

/// Turns configs and requests into agents. Their secrets are learnt before the engine sees them.
pub struct Enroller {
    env: Arc<Environment>,
    secrets: Arc<Secrets>,
}

impl Enroller {
    pub fn new(env: Environment, secrets: Arc<Secrets>) -> Self {
        Self {
            env: Arc::new(env),
            secrets,
        }
    }

    /// Returns what children inherit, and what `${VAR}` reads.
    pub fn env(&self) -> Arc<Environment> {
        self.env.clone()
    }

    /// Starts the agents of a config, and the stored watches.
    pub fn start(&self, config: Arc<Config>, driver: &mut Driver) {
        tracing::info!(
            agents = config.agents.len(),
            "starting the configured agents"
        );

        self.secrets.learn_config(&config, &self.env);
        let roster = driver.engine().roster();
        let broken_off = roster.all().filter(|it| it.break_to_continue().is_some());
        let broken_off: Vec<AgentName> = broken_off.map(|it| it.name().clone()).collect();

        for name in broken_off {
            self.lend_own(&name, driver);
        }

        driver.step(Input::Configure {
            config,
            start: true,
        });

        for (name, watch) in driver.engine().roster().dormant_watches() {
            match AgentSpec::for_watch(&name, &watch, &context_of(&self.env)) {
                Ok(spec) => {
                    self.secrets.learn_agent(&spec, driver.config());
                    driver.rewatch(spec);
                }
                Err(problem) => {
                    let text = format!("{name} is not watched any more: {problem}");
                    driver.warn(WarningTopic::Agents, text);
                }
            }
        }
    }

    /// Says which config an order needs, if it needs one.
    pub fn step_for(&self, order: &ConfigOrder, driver: &Driver) -> ConfigStep {
        if driver.is_closing() {
            return ConfigStep::Reply(shutting_down());
        }

        match order {
            ConfigOrder::Up(up, ..) => self.step_for_up(up, driver),
            ConfigOrder::Reload(fallback, ..) => self.step_for_reload(fallback.as_deref(), driver),
            ConfigOrder::ReloadOnSignal => self.step_for_reload(None, driver),
        }
    }

    /// Carries out an order whose config has been read in `env`.
    pub fn take_config(
        &mut self,
        order: &ConfigOrder,
        authority: Authority,
        config: Arc<Config>,
        env: Arc<Environment>,
        driver: &mut Driver,
    ) -> Reply {
        if driver.is_closing() {
            return shutting_down();
        }

        let summary = summarize(&config, driver.config());

        match order {
            ConfigOrder::Up(..) => {
                self.env = env;
                self.start(config, driver);
            }
            ConfigOrder::Reload(..) | ConfigOrder::ReloadOnSignal => self.reload(config, driver),
        }
        driver.clear_warning(WarningTopic::Reload);

        match rule_desk::follow_config(authority, driver) {
            Some(difference) => Reply::Done(format!("{summary}; {difference}")),
            None => Reply::Done(summary),
        }
    }

    /// Takes on the agent of a `run`.
    pub fn run(&self, request: RunRequest, driver: &mut Driver) -> Reply {
        let name = request.name.clone().unwrap_or_else(|| {
            let engine = driver.engine();
            let is_kept = |name: &str| match &request.session {
                Some(adopted) => engine.roster().has_session_other_than(name, adopted),
                None => engine.roster().keeps_session(name),
            };
            let is_free = |name: &str| !engine.is_taken(name) && !is_kept(name);

            first_free(&protocol::default_agent_name(&request), is_free).into()
        });

        self.secrets.learn_variables(&request.env);
        let recipe = config::recipe_of(&request, &self.secrets.masker());

        match AgentSpec::for_run(name, request) {
            Ok(spec) => self.adopt(spec, Adoption::Run(recipe), driver),
            Err(problem) => Reply::BadConfig(problem),
        }
    }

    /// Lends a caller's variables, over our own, to an agent whose `run` had an earlier supervisor.
    pub fn lend(&self, agent: AgentName, variables: Environment, driver: &mut Driver) {
        self.secrets.learn_variables(&variables);

        driver.step(Input::Lent(agent, variables));
    }

    /// Lends such an agent those of our own variables that it has not been lent by anyone.
    pub fn lend_own(&self, name: &AgentName, driver: &mut Driver) {
        let agent = driver.engine().roster().get(name);

        if let Some(lent) = agent.and_then(|it| it.recipe().lent()) {
            let mut variables = Environment::clone(&self.env);
            variables.retain(|name, _| !lent.contains_key(name));

            driver.step(Input::Lent(name.clone(), variables));
        }
    }

    /// Takes on the agent of a `watch`.
    pub fn watch(&self, request: WatchRequest, driver: &mut Driver) -> Reply {
        let env = &request.env;
        self.secrets.learn_variables(env);

        let mut spec = match AgentSpec::for_watch(&request.name, &request.watch, &context_of(env)) {
            Ok(spec) => spec,
            Err(problem) => return Reply::BadConfig(problem),
        };
        self.secrets.learn_agent(&spec, driver.config());

        let masker = self.secrets.masker();
        let stored = config::storable(&request.watch, env, &masker);

        if stored
            .options
            .jq
            .as_ref()
            .is_some_and(|jq| masker.mask(jq) != *jq)
        {
            return Reply::BadConfig(
                Problem::new("--jq holds a secret, and a watch's filter is stored")
                    .with_help("take it out, or put the agent in the config"),
            );
        }

        if !request.is_named {
            let engine = driver.engine();
            let is_free = |name: &str| {
                !engine.is_taken(name) || engine.roster().watches(name, &stored.source)
            };

            spec.name = first_free(&request.name, is_free).into();
        }

        if let Err(problem) = AgentSpec::check_name(&spec.name) {
            return Reply::BadConfig(problem);
        }

        let reply = self.adopt(spec, Adoption::Watch(stored), driver);
        if let Reply::Started { agent } = &reply
            && let Some(text) = request.watch.options.say
        {
            driver.say_once(agent, text);
        }

        reply
    }

    /// An `up` reads its config in the caller's environment.
    fn step_for_up(&self, up: &UpRequest, driver: &Driver) -> ConfigStep {
        let current = driver.config().path.clone();
        if driver.engine().is_up() {
            if let Some(current) = &current
                && up.config.as_ref().is_some_and(|path| path != current)
            {
                return ConfigStep::Reply(Reply::Refused(runs_another_config(current)));
            }

            let brings_first_config = up.config.is_some() && current.is_none();
            if !up.refresh && !brings_first_config {
                return ConfigStep::Reply(Reply::Done(String::new()));
            }
        }

        // A shell that lacks a key must not take it from the agents that have it.
        let mut env = Environment::clone(&self.env);
        env.extend(up.env.clone());

        ConfigStep::Read(ConfigReading {
            path: up.config.clone().or(current),
            env: Arc::new(env),
        })
    }

    fn step_for_reload(&self, fallback: Option<&Path>, driver: &Driver) -> ConfigStep {
        let Some(path) = driver.config().path.as_deref().or(fallback) else {
            let problem = Problem::new("the supervisor has no config")
                .with_help("`dogwatch init`, then `dogwatch up`");

            return ConfigStep::Reply(Reply::BadConfig(problem));
        };

        ConfigStep::Read(ConfigReading {
            path: Some(path.to_owned()),
            env: self.env(),
        })
    }

    fn reload(&self, config: Arc<Config>, driver: &mut Driver) {
        if let Some(path) = &config.path {
            tracing::info!(path = %path.display(), "reloaded the config");
        }

        self.secrets.learn_config(&config, &self.env);
        driver.step(Input::Configure {
            config,
            start: false,
        });
    }

    fn adopt(&self, spec: AgentSpec, adoption: Adoption, driver: &mut Driver) -> Reply {
        let agent = spec.name.clone();
        self.secrets.learn_agent(&spec, driver.config());

        match driver.adopt(spec, adoption) {
            Ok(()) => Reply::Started { agent },
            Err(problem) => Reply::Refused(problem),
        }
    }
}

fn context_of(env: &Environment) -> Context {
    Context::of(env.clone())
}

/// Says that a signal's reload failed. Nobody waits for its reply.
pub fn warn_of_failed_reload(problem: &Problem, driver: &mut Driver) {
    // The problem may quote the config, so only the masked warning holds it.
    tracing::warn!("the config was not reloaded; `dogwatch status` says why");

    let text = format!("the config was not reloaded: {problem}");
    driver.warn(WarningTopic::Reload, text);
}

fn shutting_down() -> Reply {
    Reply::Refused(Problem::new("the supervisor is shutting down"))
}

/// Says what a new config holds, and which of its changes have to wait.
fn summarize(new: &Config, old: &Config) -> String {
    let agents = words::count(new.agents.len(), "configured agent");

    if new.fleet == old.fleet && new.prometheus == old.prometheus {
        agents
    } else {
        format!("{agents}; [fleet] and [prometheus] change at the next `down` and `up`")
    }
}

fn runs_another_config(current: &Path) -> Problem {
    let what = format!("this state folder's supervisor runs {}", current.display());

    Problem::new(what).with_help("`dogwatch down` first, or give this config its own --state-dir")
}
