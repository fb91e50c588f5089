//! What an operator can do. Every operation gets an answer, and is logged with who did it.

use super::agent::Agent;
use super::runs::Pulse;
use super::world::World;
use super::{Engine, Order};
use crate::config::Kind;
use crate::model::*;

impl Engine {
    pub fn operate(
        &mut self,
        operation: Operation,
        by: &str,
        now: Time,
    ) -> Result<String, Problem> {
        // A pause that is past its time has expired, even if the wake-up for it has not come yet.
        self.step(super::Input::Wake, now);
        let started = match &operation {
            Operation::Agent {
                agent,
                verb: Verb::Start | Verb::Tick,
            } => Some(agent.clone()),
            _ => None,
        };
        let result = match operation {
            Operation::Answer { pause, answer } => self.world.answer_pause(&pause, answer, by),
            Operation::Agent { agent, verb } => self.command(&agent, &verb, by),
        };
        self.settle();
        let causes = started
            .and_then(|name| self.agents.get(name.as_str()))
            .into_iter()
            .flat_map(|agent| &agent.judgement.causes);
        let hindrance = causes.into_iter().find(|cause| {
            [
                CauseCode::BudgetSpent,
                CauseCode::SpendUnknown,
                CauseCode::CostExceedsLimit,
            ]
            .contains(&cause.code)
                && cause.verdict.is_some()
        });
        result.map_err(Problem::from_text).map(|done| {
            hindrance.map_or(done.clone(), |cause| {
                format!("{done}, but: {}", cause.sentence())
            })
        })
    }

    /// Why there is no such agent, if there is none.
    pub fn unknown_agent(&self, name: &str) -> Option<Problem> {
        let is_listed = self.agents.get(name).is_some_and(|agent| agent.is_listed);
        (!is_listed)
            .then(|| crate::present::no_such_agent(name, self.listed.iter().map(|name| &**name)))
    }

    fn command(&mut self, name: &str, verb: &Verb, by: &str) -> Result<String, String> {
        self.unknown_agent(name).map_or(Ok(()), Err)?;
        let done = self.with(name, |agent, world| {
            let (did, text, result) = match verb {
                Verb::Start => (OperatorAction::Start, None, agent.start(world)),
                Verb::Tick => (OperatorAction::Tick, None, agent.tick(world)),
                Verb::Stop => (OperatorAction::Stop, None, agent.stop(world)),
                Verb::Hold => (OperatorAction::Hold, None, Ok(agent.hold(true))),
                Verb::Release => (OperatorAction::Release, None, Ok(agent.hold(false))),
                Verb::Forget => (OperatorAction::Forget, None, Ok(agent.forget(world))),
                Verb::Say(text) => (
                    OperatorAction::Say,
                    Some(text.as_str()),
                    agent.say(text, world),
                ),
                Verb::Retry(id) => (
                    OperatorAction::Retry,
                    Some(id.as_str()),
                    agent.retry(id, world),
                ),
                Verb::Dismiss(id) => (
                    OperatorAction::Dismiss,
                    Some(id.as_str()),
                    agent.dismiss(id, world),
                ),
            };
            let text = text.map(|text| world.masked(text.into()));
            result.inspect(|_| {
                agent.fact(
                    Fact::Operator {
                        did,
                        text,
                        by: by.into(),
                    },
                    world,
                )
            })
        });
        if *verb == Verb::Forget {
            self.listed.retain(|listed| **listed != *name);
            self.world.warn(WarningTopic::Agents, None);
        }
        done.unwrap_or(Err(format!("there is no agent `{name}`")))
    }
}

impl Agent {
    fn can_run(&self) -> Result<(), String> {
        let name = &self.name;
        match (&self.spec.kind, self.row.origin) {
            _ if self.row.held => Err(format!("{name} is held\nhelp: dogwatch release {name}")),
            (Kind::Observed, Origin::Run) => Err(format!(
                "{name} was begun by `run` under an earlier supervisor\nhelp: `dogwatch run` it again"
            )),
            (Kind::Observed, _) if self.spec.metrics.is_empty() => {
                Err(format!("{name} has nothing that dogwatch could run"))
            }
            _ => Ok(()),
        }
    }

    fn wake(&mut self, world: &mut World) {
        self.row.edit().finished = None;
        if !self.enabled {
            self.enable(world);
        }
        self.work.wanted = true;
        self.look(true);
    }

    fn start(&mut self, world: &mut World) -> Result<String, String> {
        self.can_run()?;
        if self.process.is_some() {
            return Err(format!("{} is running already", self.name));
        }
        let is_moot = |pause: &PauseRow| {
            *pause.agent == *self.name && pause.route == Route::Gate(Gate::Failures)
        };
        world.close_pauses(is_moot, PauseState::Withdrawn, "the agent was started");
        self.forgive();
        self.wake(world);
        Ok(format!("started {}", self.name))
    }

    /// Ticks never overlap, so one that is asked for during another follows it.
    fn tick(&mut self, world: &mut World) -> Result<String, String> {
        self.can_run()?;
        self.wake(world);
        Ok(format!(
            "{} {}",
            self.name,
            if self.work.is_busy() {
                "ticks when its present work is done"
            } else {
                "ticks now"
            }
        ))
    }

    fn stop(&mut self, world: &mut World) -> Result<String, String> {
        if self.spec.kind == Kind::Observed && self.run.is_none() {
            return Err(format!(
                "dogwatch does not run {}, so it cannot stop it",
                self.name
            ));
        }
        self.row.edit().finished =
            Some(Finish::Stopped).filter(|_| self.spec.kind != Kind::Observed);
        self.row.edit().held = false;
        self.halt(world);
        Ok(match self.spec.kind {
            Kind::Process(_) | Kind::Loop { .. } => format!("stopped {}", self.name),
            _ => format!(
                "stopped following {}; the agent itself is not ours to end",
                self.name
            ),
        })
    }

    fn hold(&mut self, held: bool) -> String {
        self.row.edit().held = held;
        match (held, &self.spec.kind) {
            (false, _) => format!("released {}", self.name),
            (true, Kind::Process(_) | Kind::Loop { .. }) => format!("holding {}", self.name),
            (true, _) => format!(
                "marked {} as held; it is not our process, so it is not frozen",
                self.name
            ),
        }
    }

    fn forget(&mut self, world: &mut World) -> String {
        self.halt(world);
        (self.enabled, self.is_listed, self.forgotten) = (false, false, true);
        world.close_pauses(
            |pause| *pause.agent == *self.name,
            PauseState::Lost,
            "the agent was forgotten",
        );
        let note = if self.row.origin == Origin::Config {
            "; it is in the config, so a reload brings it back"
        } else {
            ""
        };
        format!("forgot {}{note}", self.name)
    }

    fn say(&mut self, text: &str, world: &mut World) -> Result<String, String> {
        let process = self.process.and_then(|id| {
            Some((
                id,
                world
                    .processes
                    .get(&id)
                    .filter(|process| process.is_running())?,
            ))
        });
        let route = match (process, self.way_back()) {
            (Some((_, process)), _) if !process.protocol.listens() => {
                return Err(format!(
                    "{} speaks {}, which takes no instructions",
                    self.name, process.protocol
                ));
            }
            (Some((id, _)), _) => Route::Process(id),
            (None, Some(route)) => route,
            (None, None) => {
                return Err(format!(
                    "{} is not running, or has no open way back",
                    self.name
                ));
            }
        };
        if self.process.is_some() && self.run.is_none() {
            self.open_watched_run(world.now, world);
        }
        if let Some(run) = self
            .run
            .as_mut()
            .filter(|run| run.pulse == Pulse::Unprompted)
        {
            (run.pulse, run.heard_at) = (Pulse::Started, world.now);
        }
        world.tell(&route, Order::Say(text.into()));
        Ok(format!("sent to {}", self.name))
    }
}
