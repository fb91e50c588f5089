//! How agents come to be: from the config, from `run` and `watch`, and from events that name them.

use std::sync::Arc;

use super::{queue, takeover};
use crate::config::{AgentSpec, Config, Kind, Restart, Schedule};
use crate::engine::agent::{Agent, Depth};
use crate::engine::duty::Duty;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::refusal::Refusal;
use crate::engine::roster::Roster;
use crate::model::{
    AgentName, Environment, FindingRow, Finish, Identity, Meta, Origin, Problem, Recipe, Time,
    UntilState, Watch, limits,
};

/// What brings in an agent that is not in the config, with what is to be stored of it.
pub enum Adoption {
    Run(Option<Recipe>),
    Watch(Watch),
}

/// The owners that a new or changed agent bears on.
pub struct Installer<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub roster: &'a mut Roster,
    pub pauses: &'a mut Pauses,
    pub out: &'a mut Outbox,
}

impl Installer<'_> {
    /// Gives each agent of the config its spec, and starts it if the config has been started.
    pub fn install_configured(&mut self) {
        for spec in &self.config.agents {
            // A supervisor that `run` or `watch` started lists no agent that has never been started.
            let is_shown = matches!(self.duty, Duty::Up | Duty::Offline)
                || self.roster.get(&spec.name).is_some();

            if self.duty == Duty::Up {
                self.start(spec.clone(), Origin::Config);
            } else if is_shown {
                self.install(spec.clone(), Origin::Config);
            }
        }

        if self.duty == Duty::Up {
            self.take_up_broken_runs();
        }

        self.roster.learn_names(self.config);
        self.roster.sort(self.config);
    }

    /// Takes on the agent of a `run` or a `watch`.
    pub fn adopt(&mut self, spec: AgentSpec, adoption: Adoption) -> Result<(), Refusal> {
        let name = spec.name.clone();
        let (origin, recipe, watch) = match adoption {
            Adoption::Run(recipe) => (Origin::Run, recipe, None),
            Adoption::Watch(watch) => (Origin::Watch, None, Some(watch)),
        };

        let known_origin = self.roster.get(&name).map(|it| it.lifecycle().origin());
        let replaces_watch = origin == Origin::Watch && known_origin == Some(Origin::Watch);

        if self.roster.is_taken(&name, self.config) && !replaces_watch {
            return Err(Refusal::NameInUse(name));
        }

        let adopted = recipe.as_ref().and_then(|it| it.session.clone());
        if let Some(session) = &adopted
            && self.roster.has_session_other_than(&name, session)
        {
            return Err(Refusal::NameInUse(name));
        }

        if self.duty == Duty::Closing {
            return Err(Refusal::ShuttingDown);
        }

        self.roster.enlist(&name, self.out.now(), self.config);
        let agent = self
            .roster
            .edit_quietly(&name)
            .ok_or(Refusal::TooManyAgents)?;

        agent.session_mut().abandon();
        agent.session_mut().let_go();
        *agent.session_mut().identity_mut() = Identity::default();

        if let Some(session) = adopted {
            agent.session_mut().adopt(session);
            agent.session_mut().ask_to_reopen();
        }

        agent.recipe_mut().replace(recipe);
        agent.goal_mut().forget_until();
        agent.subscriber_mut().set_watch(watch);
        agent.reset_failures();
        agent.lifecycle_mut().reset();
        agent.lifecycle_mut().disable();

        self.start(Arc::new(spec), origin);
        Ok(())
    }

    /// Gives an agent that `run` began under an earlier supervisor its spec, with these variables added.
    pub fn lend(&mut self, name: &str, variables: Environment) {
        if let Some(agent) = self.roster.edit_and_wake(name, self.out)
            && agent.lifecycle().origin() == Origin::Run
            && let Some(spec) = agent.recipe_mut().lend(variables)
        {
            agent.configure(Arc::new(spec), self.out.now());
        }
    }

    /// Has this supervisor run each agent of an earlier one's `run` that was to go on by itself.
    fn take_up_broken_runs(&mut self) {
        for name in self.roster.names() {
            if let Some(agent) = self.roster.edit_quietly(&name)
                && agent.lifecycle().origin() == Origin::Run
                && !agent.lifecycle().is_enabled()
                && agent.break_to_continue().is_some()
                && takeover::check_can_reopen(agent).is_ok()
            {
                enable(agent, self.pauses, self.out);
            }
        }
    }

    /// Takes up a stored subscription as it stood.
    pub fn rewatch(&mut self, spec: AgentSpec) {
        self.start(Arc::new(spec), Origin::Watch);
    }

    /// The agent that an event dated `at` names, made if need be.
    pub fn agent_for_event(&mut self, name: &str, at: Time) -> Result<AgentName, Problem> {
        if let Some(agent) = self.roster.get_listed(name) {
            return Ok(agent.name().clone());
        }

        AgentSpec::check_name(name)?;

        self.roster.enlist(name, at, self.config).ok_or_else(|| {
            Problem::new(format!(
                "there are {} agents already, so events for new ones are dropped; \
                 `dogwatch forget` some",
                limits::AGENTS
            ))
        })
    }

    /// Lets agents that had finished under the `last` supervisor run again.
    ///
    /// `down` and `up` is a fresh start. After a crash, a loop that had ended or been stopped stays so.
    /// A loop with an `until` is not run again unless that check, which costs no run, calls for it.
    pub fn start_afresh(&mut self, last: &Meta) {
        for name in self.roster.names() {
            let Some(agent) = self.roster.edit_quietly(&name) else {
                continue;
            };

            let lifecycle = agent.lifecycle();
            let only_ran = lifecycle.finished() == Some(Finish::Ran);

            if lifecycle.origin() == Origin::Run || !(last.closed || only_ran) {
                continue;
            }

            let has_ended_by_goal = has_ended_by_goal(agent);
            let stays_finished = has_ended_by_goal && lifecycle.finished() == Some(Finish::Until);

            if has_ended_by_goal || agent.goal().is_met() {
                agent.goal_mut().doubt();
            }
            if !stays_finished {
                agent.lifecycle_mut().unfinish();
                agent.timetable_mut().clear_runs();
            }
        }
    }

    /// Installs an agent, and has this supervisor run it.
    fn start(&mut self, spec: Arc<AgentSpec>, origin: Origin) {
        let name = spec.name.clone();
        let is_changed = self.roster.get(&name).is_none_or(|it| *it.spec() != spec);

        self.install(spec, origin);

        let Some(agent) = self.roster.edit_quietly(&name) else {
            return;
        };

        if !agent.lifecycle().is_enabled() {
            enable(agent, self.pauses, self.out);
        } else if is_changed {
            if has_ended_by_goal(agent) || agent.goal().last_if(UntilState::Broken).is_some() {
                agent.goal_mut().doubt();
            }

            reconsider(agent, self.pauses, self.out);
        }
    }

    /// Puts an agent on show, with this spec.
    fn install(&mut self, spec: Arc<AgentSpec>, origin: Origin) {
        if let Some(agent) = self.roster.edit_quietly(&spec.name) {
            agent.lifecycle_mut().keep();
        }

        self.roster.enlist(&spec.name, self.out.now(), self.config);

        if let Some(agent) = self.roster.edit_and_wake(&spec.name, self.out) {
            // A person's session does not come with the name of its row.
            if agent.lifecycle().origin() == Origin::Discovered && origin == Origin::Config {
                agent.session_mut().let_go();
            }

            agent.stop_attending(origin);
            agent.configure(spec, self.out.now());
        }
    }
}

/// Has this supervisor run or follow an agent. One with no schedule starts at once, and so does one that
/// is to go on with a run that was broken off.
pub fn enable(agent: &mut Agent, pauses: &mut Pauses, out: &mut Outbox) {
    agent.lifecycle_mut().enable();

    let starts_at_once = agent.spec().schedule.is_none() || agent.break_to_continue().is_some();

    if starts_at_once && agent.lifecycle().finished().is_none() {
        agent.timetable_mut().want();
    } else {
        agent.timetable_mut().unwant();
    }

    reconsider(agent, pauses, out);
}

/// Brings an agent in line with a spec that is new to it. What is running goes on as it was started.
fn reconsider(agent: &mut Agent, pauses: &mut Pauses, out: &mut Outbox) {
    let spec = agent.spec().clone();
    agent.request_probe(Depth::FilesAndCommands);
    agent.health_mut().allow_try();

    let has_left = |scanner: &str| spec.scanners().all(|(name, _)| name != scanner);
    let is_orphan = |row: &FindingRow| row.scanner.as_deref().is_some_and(has_left);
    agent.health_mut().clear_scan_failures(has_left);
    queue::resolve(agent, is_orphan, pauses, out);

    if let Some(Schedule::Cron(_)) = spec.schedule {
        agent.timetable_mut().begin_schedule(out.now());
    }

    // Only an agent's own task waits for a path, and it no longer has one.
    if !matches!(spec.kind, Kind::Process(_)) {
        agent.timetable_mut().mended();
    }

    if has_more_to_do(agent) {
        agent.lifecycle_mut().unfinish();

        match spec.schedule {
            Some(_) => agent.timetable_mut().unwant(),
            None => agent.timetable_mut().want(),
        }
    }
}

/// Whether a loop has met its `until`, or has spent its runs on it.
fn has_ended_by_goal(agent: &Agent) -> bool {
    let lifecycle = agent.lifecycle();

    // The config that has its `until` may be loaded later.
    let had_goal = !lifecycle.is_listed() && agent.goal().last().is_some();
    let has_goal = agent.spec().until.is_some() || had_goal;

    has_goal && matches!(lifecycle.finished(), Some(Finish::Until | Finish::MaxRuns))
}

/// Whether an agent that had finished would not have under its present spec.
fn has_more_to_do(agent: &Agent) -> bool {
    let spec = agent.spec();
    let runs = agent.timetable().runs();

    match agent.lifecycle().finished() {
        Some(Finish::Ran) => spec.schedule.is_some() || spec.settings.restart == Restart::Always,
        Some(Finish::MaxRuns) => spec.max_runs.is_none_or(|most| runs < most),
        Some(Finish::Until | Finish::Stopped) | None => false,
    }
}
