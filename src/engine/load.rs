//! Starting from stored rows, taking up a config, and adding agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::agent::Agent;
use super::world::World;
use super::{Effect, Engine, Mode};
use crate::config::{AgentSpec, Config};
use crate::model::*;

impl Engine {
    /// Loads live rows and replays nothing, so start-up does not grow with history.
    pub fn new(config: Arc<Config>, saved: Saved, mode: Mode, now: Time) -> Self {
        let Saved {
            rows,
            days,
            recent,
            event_ids,
        } = saved;
        let world = World::new(
            config.clone(),
            rows.meta.clone().unwrap_or_default(),
            mode,
            now,
        );
        let mut engine = Self {
            world,
            agents: BTreeMap::new(),
            listed: Vec::new(),
        };
        engine.load_rows(rows);
        let agents = &mut engine.agents;
        let mut each = |name: &str, load: &mut dyn FnMut(&mut Agent)| {
            agents.get_mut(name).into_iter().for_each(load)
        };
        for tally in &days {
            each(&tally.agent, &mut |agent| agent.count(tally));
        }
        for line in &recent {
            each(line.agent.as_deref().unwrap_or_default(), &mut |agent| {
                agent.feed(line)
            });
        }
        for EventIds {
            agent: name,
            hashes,
        } in &event_ids
        {
            each(name, &mut |agent| {
                hashes.iter().for_each(|hash| _ = agent.seen.load(*hash))
            });
        }
        engine.configure(config, false);
        engine.recover();
        engine.settle();
        engine
    }

    fn load_rows(&mut self, mut rows: Rows) {
        rows.agents.sort_by_key(|row| row.first_seen);
        for mut agent in rows.agents.into_iter().map(Agent::new) {
            agent.is_listed = true;
            self.listed.push(agent.name.clone());
            self.agents.insert(agent.name.clone(), agent);
        }
        macro_rules! load {
            ($($table:ident by $key:ident),+) => {$(
                for row in rows.$table {
                    if let Some(agent) = self.agents.get_mut(row.agent.as_str()) {
                        agent.$table.load(row.$key.clone(), row);
                    }
                }
            )+};
        }
        load!(findings by id, metrics by name, own_budgets by id, pins by path);
        for row in rows.pauses {
            self.world.pauses.load(row);
        }
        for row in rows.runs {
            self.world.runs.load(row.id, row);
        }
        for row in rows.ledgers {
            self.world.ledgers.load(row.name.clone(), row);
        }
        for row in rows.checks {
            self.world.checks.rows.load(row.name.clone(), row);
        }
    }

    /// Records what the last supervisor left unfinished, and repeats none of it unasked.
    fn recover(&mut self) {
        let world = &mut self.world;
        let (closed, alive_at) = (world.meta.closed, world.meta.alive_at);
        world.fact(
            None,
            Fact::Started {
                version: env!("CARGO_PKG_VERSION").into(),
            },
        );
        if let Some(at) = alive_at.filter(|at| *at < world.now) {
            world.note_away(at);
        }
        world.recover_pauses();
        for agent in self.agents.values_mut() {
            agent.recover_runs(world);
            agent.recover_queue(world);
            // After a crash, a loop that had ended or been stopped stays so. `down` and `up` is a fresh start.
            if world.mode == Mode::Live
                && agent.row.origin != Origin::Run
                && (closed || agent.row.finished == Some(Finish::Ran))
            {
                let row = agent.row.edit();
                (row.finished, row.runs) = (None, 0);
            }
        }
        let meta = world.meta.edit();
        (meta.closed, meta.alive_at) = (false, Some(world.now));
    }

    pub(super) fn configure(&mut self, config: Arc<Config>, start: bool) {
        self.world.config = config.clone();
        self.world.up |= start;
        if let Some(path) = &config.path {
            self.world.meta.edit().config_path = Some(path.display().to_string());
        }
        if self.world.mode != Mode::Replay {
            // A supervisor that `run` or `watch` started lists no configured agent that has never been started.
            let is_shown = |spec: &&Arc<AgentSpec>| {
                self.world.up
                    || self.world.mode == Mode::Offline
                    || self.agents.contains_key(spec.name.as_str())
            };
            let shown: Vec<Arc<AgentSpec>> =
                config.agents.iter().filter(is_shown).cloned().collect();
            for spec in shown {
                self.install(spec, Origin::Config, self.world.up);
            }
            let place = |name: &AgentName| {
                config
                    .agents
                    .iter()
                    .position(|spec| *spec.name == **name)
                    .unwrap_or(usize::MAX)
            };
            self.listed.sort_by_cached_key(place);
            self.world.configure_checks();
        }
        // An agent that has left the config keeps its rows, in case it comes back.
        let has_left = |agent: &&mut Agent| {
            agent.row.origin == Origin::Config && config.agent(&agent.name).is_none()
        };
        for agent in self
            .agents
            .values_mut()
            .filter(has_left)
            .filter(|_| config.path.is_some())
        {
            agent.retire(&mut self.world);
            agent.is_listed = false;
            self.listed.retain(|name| *name != agent.name);
        }
        self.open_ledgers();
        if self.world.up {
            self.world.effects.push(Effect::Inspect);
        }
        self.touch_all();
    }

    /// The agent of this name, listed, and made if need be. None when there is no room for another.
    pub(super) fn enlist(&mut self, name: &str, at: Time) -> Option<AgentName> {
        if !self.agents.contains_key(name) {
            if self.agents.len() >= limits::AGENTS && self.world.config.agent(name).is_none() {
                return None;
            }
            let mut agent = Agent::new(AgentRow {
                name: name.into(),
                first_seen: at,
                ..AgentRow::default()
            });
            agent.row.edit();
            if let Some(spec) = self.world.config.agent(name) {
                agent.spec = spec.clone();
            }
            self.world.changes.forgotten.retain(|gone| gone != name);
            self.agents.insert(agent.name.clone(), agent);
        }
        let agent = self.agents.get_mut(name)?;
        if !agent.forgotten && !std::mem::replace(&mut agent.is_listed, true) {
            self.listed.push(agent.name.clone());
        }
        Some(agent.name.clone())
    }

    fn install(&mut self, spec: Arc<AgentSpec>, origin: Origin, start: bool) {
        let name = spec.name.clone();
        self.with(&name, |agent, _| agent.forgotten = false);
        self.enlist(&name, self.world.now);
        self.with(&name, |agent, world| {
            let is_changed = agent.spec != spec;
            agent.spec = spec;
            if agent.row.origin != origin {
                agent.row.edit().origin = origin;
            }
            agent.declare_metrics();
            agent.summary.invalidate();
            if start && !agent.enabled {
                agent.enable(world);
            } else if start && is_changed {
                agent.reconsider(world);
            }
        });
    }

    /// Takes on the agent of a `run` or a `watch`.
    pub fn adopt(
        &mut self,
        spec: AgentSpec,
        watch: Option<Watch>,
        now: Time,
    ) -> Result<(), Problem> {
        self.world.now = now;
        let name = spec.name.clone();
        let origin = if watch.is_some() {
            Origin::Watch
        } else {
            Origin::Run
        };
        let is_same_kind = |agent: &Agent| origin == Origin::Watch && agent.row.origin == origin;
        if self.is_taken(&name) && !self.agents.get(name.as_str()).is_some_and(is_same_kind) {
            return Err(Problem::new(format!("the name `{name}` is in use"))
                .with_help("choose another with --name"));
        }
        if self.world.closing {
            return Err(Problem::new("the supervisor is shutting down"));
        }
        self.enlist(&name, now).ok_or(
            Problem::new(format!("there are {} agents already", limits::AGENTS))
                .with_help("`dogwatch forget` some"),
        )?;
        self.with(&name, |agent, _| {
            let source = |watch: &Option<Watch>| watch.as_ref().map(|watch| watch.source.clone());
            let row = agent.row.edit();
            row.cursor.take_if(|_| source(&row.watch) != source(&watch));
            (row.watch, row.held, row.finished, agent.enabled) = (watch, false, None, false);
            agent.forgive();
        });
        self.install(Arc::new(spec), origin, true);
        self.settle();
        Ok(())
    }

    pub fn is_taken(&self, name: &str) -> bool {
        let is_busy = |agent: &Agent| {
            agent.work.is_busy() || agent.row.origin == Origin::Watch || agent.forgotten
        };
        self.world.config.agent(name).is_some() || self.agents.get(name).is_some_and(is_busy)
    }

    /// Its name is taken by a `run` that has no more to say, and will be free once that has been cleared away.
    pub fn is_winding_down(&self, name: &str) -> bool {
        let is_running = |id: ProcessId| {
            self.world
                .processes
                .get(&id)
                .is_some_and(|it| it.is_running())
        };
        self.agents.get(name).is_some_and(|agent| {
            agent.row.origin == Origin::Run
                && agent.work.is_busy()
                && !agent.process.is_some_and(is_running)
        })
    }

    pub fn watches_source(&self, name: &str, source: &str) -> bool {
        self.agents
            .get(name)
            .and_then(|agent| agent.row.watch.as_ref())
            .is_some_and(|watch| watch.source == source)
    }

    /// The subscriptions that `watch` made and that have not been stopped, to be taken up again.
    pub fn watches(&self) -> Vec<(AgentName, Watch)> {
        let watched = self
            .agents
            .values()
            .filter(|agent| agent.row.origin == Origin::Watch && !agent.enabled);
        watched
            .filter_map(|agent| Some((agent.name.clone(), agent.row.watch.clone()?)))
            .collect()
    }

    /// Takes up a stored subscription as it stood.
    pub fn rewatch(&mut self, spec: AgentSpec) {
        self.install(Arc::new(spec), Origin::Watch, true);
        self.settle();
    }
}
