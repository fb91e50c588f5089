//! What commands and consoles ask for. Every request gets a reply, after what it changed has been committed.

use std::path::{Path, PathBuf};

use super::commit::When;
use super::connection::ClientId;
use super::*;
use crate::config::{self, AgentSpec, Config, Context};

impl Supervisor {
    pub(super) fn serve(&mut self, request: Request, caller: Caller) {
        self.wake();
        let (reply, when) = match request {
            Request::Warn { topic, text } => return self.step(Input::Warning { topic, text }),
            Request::FollowView(query) => return self.viewers.follow(caller, query),
            Request::FollowTail(query) => return self.serve_tail(query, true, &caller),
            Request::Tail(query) => return self.serve_tail(query, false, &caller),
            Request::Down => {
                self.shut_down();
                (Reply::Done("stopping".into()), When::Committed)
            }
            Request::Up { .. } | Request::Reload(_) if self.closing => (
                Reply::Refused(crate::model::Problem::new(
                    "the supervisor is shutting down",
                )),
                When::Committed,
            ),
            Request::Up {
                config,
                env,
                refresh,
            } => (
                self.up(config, env, refresh),
                if refresh {
                    When::settled()
                } else {
                    When::Committed
                },
            ),
            Request::Reload(path) => (
                self.reload(path).map_or_else(Reply::BadConfig, Reply::Done),
                When::settled(),
            ),
            Request::Run(request)
                if request
                    .name
                    .as_ref()
                    .is_some_and(|it| self.engine.is_winding_down(it)) =>
            {
                return self.awaiting_name.push((request, caller));
            }
            Request::Run(request) => (self.run_agent(*request, &caller), When::settled()),
            Request::Watch {
                name,
                is_named,
                watch,
                env,
            } => (self.watch(name, is_named, watch, env), When::settled()),
            Request::Operate { operation, via } => self.operate(operation, &via, &caller),
            Request::Ask {
                key,
                agent,
                question,
                tool_call,
                again,
            } => (
                self.ask(
                    key,
                    &agent,
                    Question {
                        tool_call,
                        ..*question
                    },
                    again,
                    &caller,
                ),
                When::Committed,
            ),
            Request::HasWarning(topic) => (
                Reply::HasWarning(self.engine.has_warning(topic)),
                When::Committed,
            ),
            Request::Unspool => {
                self.unspool();
                (Reply::Done(String::new()), When::Committed)
            }
            Request::Bookmark { name, value } => (
                self.store
                    .set_bookmark(&name, &value)
                    .map(|()| value)
                    .map_err(|error| Problem::new(error.to_string()))
                    .into(),
                When::Committed,
            ),
            request => {
                self.commit();
                (
                    offline::read(&self.engine, &self.store, request, Some(std::process::id())),
                    When::Committed,
                )
            }
        };
        self.commits.reply(caller, reply, when);
    }

    /// `run --wait` returns at the result, so a script's next `run` can come before the last one has gone.
    pub(super) fn serve_freed_names(&mut self) {
        let is_due = |(request, _): &mut (Box<RunRequest>, Caller)| {
            !request
                .name
                .as_ref()
                .is_some_and(|name| self.engine.is_winding_down(name))
        };
        let due: Vec<_> = self.awaiting_name.extract_if(.., is_due).collect();
        for (request, caller) in due {
            self.serve(Request::Run(request), caller);
        }
    }

    pub(super) fn caller_left(&mut self, client: ClientId) {
        self.awaiting_name.retain(|(_, caller)| caller.id != client);
        self.viewers.remove(client);
        self.awaiting_result.retain(|_, caller| caller.id != client);
        let gone: Vec<(String, Caller)> = self
            .askers
            .extract_if(.., |_, caller| caller.id == client)
            .collect();
        for (key, _) in gone {
            self.step(Input::AskerLeft(key));
        }
    }

    fn up(&mut self, path: Option<PathBuf>, env: Environment, refresh: bool) -> Reply {
        let current = self.engine.config().path.clone();
        match (&current, &path) {
            (Some(current), Some(path)) if current != path && self.engine.is_up() => {
                let help = "`dogwatch down` first, or give this config its own --state-dir";
                return Reply::Refused(
                    Problem::new(format!(
                        "this state folder's supervisor runs {}",
                        current.display()
                    ))
                    .with_help(help),
                );
            }
            _ if self.engine.is_up() && !refresh && (path.is_none() || current.is_some()) => {
                return Reply::Done(String::new());
            }
            _ => {}
        }
        // A shell that lacks a key must not take it from the agents that have it.
        let env: Environment = self
            .env
            .iter()
            .map(|(name, value)| (name.clone(), value.clone()))
            .chain(env)
            .collect();
        let before = std::mem::replace(&mut self.env, Arc::new(env));
        self.load(path.or(current).as_deref(), true)
            .inspect_err(|_| self.env = before)
            .map_or_else(Reply::BadConfig, Reply::Done)
    }

    /// A bad config changes nothing.
    pub(super) fn reload(&mut self, fallback: Option<PathBuf>) -> Result<String, Problem> {
        let path = self
            .engine
            .config()
            .path
            .clone()
            .or(fallback)
            .ok_or_else(|| {
                Problem::new("the supervisor has no config")
                    .with_help("`dogwatch init`, then `dogwatch up`")
            })?;
        self.load(Some(&path), false)
    }

    fn load(&mut self, path: Option<&Path>, start: bool) -> Result<String, Problem> {
        let config = config::load(path, &Context::of(Environment::clone(&self.env)))
            .map_err(|error| error.0)?;
        let old = self.engine.config();
        let is_late = (&old.fleet, old.prometheus) != (&config.fleet, config.prometheus);
        let caveat = if is_late {
            "; [fleet] and [prometheus] change at the next `down` and `up`"
        } else {
            ""
        };
        let done = format!(
            "{}{caveat}",
            words::count(config.agents.len(), "configured agent")
        );
        self.configure(Arc::new(config), start);
        self.step(Input::Warning {
            topic: WarningTopic::Reload,
            text: None,
        });
        Ok(done)
    }

    pub(super) fn configure(&mut self, config: Arc<Config>, start: bool) {
        self.hub.secrets.learn_config(&config, &self.env);
        self.step(Input::Configure { config, start });
        for (name, watch) in self.engine.watches().into_iter().filter(|_| start) {
            let spec =
                AgentSpec::for_watch(&name, &watch, &Context::of(Environment::clone(&self.env)));
            self.hub
                .secrets
                .learn(|masker| masker.learn_agent(&spec, self.engine.config()));
            self.engine.rewatch(spec);
        }
    }

    fn run_agent(&mut self, request: RunRequest, caller: &Caller) -> Reply {
        let name = request.name.clone().unwrap_or_else(|| {
            numbered(&crate::protocol::default_agent_name(&request), |name| {
                !self.engine.is_taken(name)
            })
            .into()
        });
        let waits = request.wait;
        let reply = AgentSpec::for_run(name.clone(), request)
            .map_or_else(Reply::BadConfig, |spec| self.adopt(spec, None));
        if waits && matches!(reply, Reply::Started { .. }) {
            self.awaiting_result.insert(name.clone(), caller.clone());
        }
        reply
    }

    fn watch(
        &mut self,
        name: AgentName,
        is_named: bool,
        mut watch: Watch,
        env: Environment,
    ) -> Reply {
        self.hub.secrets.learn_variables(&env);
        let spec = AgentSpec::for_watch(&name, &watch, &Context::of(env.clone()));
        watch = config::storable(&watch, &env, &self.hub.secrets.masker());
        let name = if is_named {
            name
        } else {
            numbered(&name, |name| {
                !self.engine.is_taken(name) || self.engine.watches_source(name, &watch.source)
            })
            .into()
        };
        AgentSpec::check_name(&name).map_or_else(Reply::BadConfig, |()| {
            self.adopt(AgentSpec { name, ..spec }, Some(watch))
        })
    }

    fn adopt(&mut self, spec: AgentSpec, watch: Option<Watch>) -> Reply {
        self.hub
            .secrets
            .learn(|masker| masker.learn_agent(&spec, self.engine.config()));
        let agent = spec.name.clone();
        self.engine
            .adopt(spec, watch, self.now())
            .map_err(|refusal| crate::present::refusal(&self.engine, refusal))
            .map_or_else(Reply::Refused, |()| Reply::Started { agent })
    }

    fn operate(&mut self, operation: Operation, via: &str, caller: &Caller) -> (Reply, When) {
        let when = match &operation {
            Operation::Answer { .. }
                if caller.pid.is_some_and(|pid| self.children.include(pid)) =>
            {
                return (
                    Reply::Refused(crate::model::Problem::new(
                        "a process inside one of this supervisor's runs cannot answer a pause",
                    )),
                    When::Committed,
                );
            }
            Operation::Answer { answer, .. } if answer.resumes() && !self.commits.is_failing() => {
                When::Stored
            }
            Operation::Agent {
                agent,
                verb: Verb::Forget,
            } => {
                self.forget_tail(agent);
                When::Committed
            }
            Operation::Agent {
                verb: Verb::Start | Verb::Tick,
                ..
            } => When::settled(),
            _ => When::Committed,
        };
        let result = self.engine.operate(operation, via, self.now());
        (
            crate::present::operation_result(&self.engine, result).into(),
            when,
        )
    }

    fn ask(
        &mut self,
        key: String,
        agent: &str,
        mut question: Question,
        again: bool,
        caller: &Caller,
    ) -> Reply {
        question.visit(&*self.hub.secrets);
        let asked = self.engine.ask(&key, agent, question, again, self.now());
        asked
            .map_err(|refusal| crate::present::refusal(&self.engine, refusal))
            .inspect(|_| drop(self.askers.insert(key, caller.clone())))
            .map(|id| id.to_string())
            .into()
    }
}

/// `base`, or else `base-2`, `base-3` and so on: the first that is free.
pub fn numbered(base: &str, is_free: impl Fn(&String) -> bool) -> String {
    std::iter::once(base.to_owned())
        .chain((2..).map(|number| format!("{base}-{number}")))
        .find(is_free)
        .unwrap_or_default()
}
