//! Events in: whose each is, whether it is a repeat, and which concern it goes to.

use super::agent::Agent;
use super::world::World;
use super::{Batch, Effect, Engine, Link, Mode, Source};
use crate::config::AgentSpec;
use crate::model::*;

/// Far more than can be in flight when a supervisor dies.
const EMISSIONS_REMEMBERED: usize = 128;

/// What the engine knows of an event's source.
pub struct Channel {
    pub process: Option<ProcessId>,
    pub route: Route,
    pub protocol: Protocol,
}

impl Engine {
    pub(super) fn hear(&mut self, source: &Source, batch: Batch) {
        let Some((owner, channel)) = self.channel(source) else {
            return;
        };
        if let Source::Emit { id, .. } = source {
            if self.world.meta.emissions.contains(id) {
                return;
            }
            let emissions = &mut self.world.meta.edit().emissions;
            emissions.push(id.clone());
            emissions.drain(..emissions.len().saturating_sub(EMISSIONS_REMEMBERED));
        }
        let mut current: Option<AgentName> = None;
        for event in batch.events {
            let at = event.ts.map_or(self.world.now, |ts| ts.min(self.world.now));
            if let (Body::Fact(fact), None) = (&event.body, &event.agent) {
                self.replay_own_fact(fact);
                continue;
            }
            let name = event.agent.as_deref().unwrap_or(&owner);
            if current.as_deref() != Some(name) {
                current = AgentSpec::check_name(name)
                    .ok()
                    .and_then(|()| self.enlist(name, at));
                if let Some(name) = &current {
                    self.world.touch(name);
                }
            }
            match current.as_ref().and_then(|name| self.agents.get_mut(name)) {
                Some(agent) => agent.hear(event, at, &channel, &mut self.world),
                None => self.refuse_agent(&owner, name),
            }
        }
        if !batch.skipped.is_empty() {
            self.enlist(&owner, self.world.now);
        }
        self.with(&owner, |agent, world| {
            for skip in batch.skipped {
                agent.skip_about(skip.subject, skip.why, world);
            }
            if batch.cursor.is_some() {
                agent.row.edit().cursor = batch.cursor;
            }
            // The source is alive, whomever its events were about.
            if matches!(source, Source::Process(_)) {
                agent.stirred(channel.process, world.now, world);
            }
        });
    }

    /// The source's own agent, and its way back. A source that has been closed has none.
    fn channel(&self, source: &Source) -> Option<(String, Channel)> {
        let one_way = |protocol: Protocol| Channel {
            process: None,
            route: Route::Nowhere,
            protocol,
        };
        Some(match source {
            Source::Emit { agent, .. } => (agent.to_string(), one_way(Protocol::Native)),
            Source::Log(agent, protocol) => (agent.to_string(), one_way(*protocol)),
            Source::Process(id) => {
                let process = self.world.processes.get(id)?;
                let route = if process.protocol.listens() {
                    Route::Process(*id)
                } else {
                    Route::Nowhere
                };
                (
                    process.agent.as_deref()?.into(),
                    Channel {
                        process: Some(*id),
                        route,
                        protocol: process.protocol,
                    },
                )
            }
            Source::Subscription(name) => {
                let subscription = self
                    .agents
                    .get(name.as_str())
                    .filter(|agent| agent.enabled)?
                    .spec
                    .subscription()?;
                let route = if subscription.has_way_back() {
                    Route::Subscription(name.clone())
                } else {
                    Route::Nowhere
                };
                (
                    name.to_string(),
                    Channel {
                        route,
                        ..one_way(subscription.protocol)
                    },
                )
            }
        })
    }

    fn refuse_agent(&mut self, owner: &str, name: &str) {
        let full = format!(
            "there are {} agents already, so events for new ones are dropped; `dogwatch forget` some",
            limits::AGENTS
        );
        let why = AgentSpec::check_name(name)
            .err()
            .unwrap_or(Problem::new(full));
        if self
            .with(owner, |agent, world| agent.skip(why.to_string(), world))
            .is_none()
        {
            self.world.warn(WarningTopic::Agents, Some(why.to_string()));
        }
    }

    fn replay_own_fact(&mut self, fact: &Fact) {
        match fact {
            Fact::Away { since } if *since < self.world.now => self.away(*since),
            Fact::Check { name, ok, detail } => self.world.record_check(name, *ok, detail.clone()),
            // What the last supervisor saw no longer stands.
            Fact::Started { .. } => {
                for agent in self.agents.values_mut() {
                    agent.witnessed.clear();
                }
                self.touch_all();
            }
            _ => {}
        }
    }
}

impl Agent {
    pub fn hear(&mut self, event: Event, at: Time, channel: &Channel, world: &mut World) {
        if event
            .event_id
            .as_deref()
            .is_some_and(|id| !self.seen.admit(id))
        {
            return;
        }
        if self.opens_run(&event.body, channel) {
            self.open_watched_run(at, world);
        }
        // A replayed verdict is judged again, and logged as it then stands.
        if !matches!(&event.body, Body::Fact(fact) if matches!(**fact, Fact::Verdict { .. })) {
            world.log(Some(&self.name), &event, at);
        }
        if !matches!(event.body, Body::Fact(_)) {
            self.stirred(
                channel.process.filter(|id| self.process == Some(*id)),
                at,
                world,
            );
        }
        let subject = match event.body {
            Body::Pause(_) => SkipSubject::Pause,
            _ => SkipSubject::Other,
        };
        let applied = match event.body {
            Body::Pause(question) => world.open_pause(self, *question, channel, at).map(drop),
            Body::Metric(reading) => self.read_metric(reading, at, world),
            Body::Finding(update) => self.finding_heard(*update, at, world),
            Body::Spend(spent) => self.spent(&spent, at, channel.process, world),
            Body::Budget(budget) => self.own_budget(budget, at),
            body => return self.apply(body, at, world),
        };
        applied.unwrap_or_else(|why| self.skip_about(subject, why, world));
    }

    /// The events that no bound can refuse.
    fn apply(&mut self, body: Body, at: Time, world: &mut World) {
        match body {
            Body::PauseClosed { resume_token } => world.withdraw_pause(&self.name, &resume_token),
            Body::StepStarted(step) => self.step_started(&step, at),
            Body::Step(step) => self.stepped(&step, at, world),
            Body::Message { .. } => self.model_replied(),
            Body::Stderr { text, source } => {
                world.effects.push(Effect::Stderr {
                    agent: self.name.clone(),
                    source: source.unwrap_or_default(),
                    text,
                    at,
                });
            }
            Body::ModelError { text, fault } => self.model_error(text, fault, at),
            Body::Result(outcome) => self.result(*outcome, at, world),
            Body::Fact(fact) if world.mode == Mode::Replay => self.replay_fact(*fact, at, world),
            _ => {}
        }
    }

    fn opens_run(&self, body: &Body, channel: &Channel) -> bool {
        self.run.is_none()
            && match body {
                // A step can finish after its turn has.
                Body::Step(_) => !channel.protocol.converses(),
                Body::StepStarted(_) => true,
                Body::Result(outcome) => outcome.fault != Some(Fault::Interrupted),
                // In the protocols that take turns, everything belongs to one.
                Body::Message { .. }
                | Body::Spend(_)
                | Body::Pause(_)
                | Body::ModelError { .. } => channel.protocol.owes_result(),
                _ => false,
            }
    }

    /// What a supervisor did, as far as today's rules need to know it.
    fn replay_fact(&mut self, fact: Fact, at: Time, world: &mut World) {
        match fact {
            Fact::RunStarted { finding, .. } => {
                self.replay_run_started(finding.as_deref().map(String::from), at, world)
            }
            Fact::RunEnded {
                ok,
                ended_by,
                exit_code,
                summary,
                failed,
                ..
            } => {
                self.replay_run_ended(
                    RunRow {
                        ok,
                        ended_by: Some(ended_by),
                        exit_code,
                        summary,
                        ..RunRow::default()
                    },
                    failed,
                    at,
                    world,
                );
            }
            Fact::Pause {
                resume_token,
                state,
                why,
                decision,
                note,
                option,
                input,
                by,
                ..
            } => {
                let answer = decision.map(|decision| Answer {
                    decision,
                    note,
                    option,
                    input,
                });
                world.replay_pause(&self.name, &resume_token, state, why, answer.zip(by));
            }
            Fact::Finding {
                id,
                state,
                attempts,
                why,
                not_before,
            } => {
                let is_of_own_queue = state != FindingState::Dismissed;
                if let Some(row) = self.findings.edit(&id).filter(|_| is_of_own_queue) {
                    row.scanner.get_or_insert_default();
                }
                self.finding_moved(&id, state, at, world);
                if let Some(it) = self.findings.edit(&id) {
                    (it.attempts, it.why, it.not_before) = (attempts, why.clone(), not_before)
                }
            }
            Fact::Charged { amount, unit } => self.book(&unit, amount, at, None, world),
            Fact::Operator { did, .. }
                if did == OperatorAction::Hold || did == OperatorAction::Release =>
            {
                self.row.edit().held = did == OperatorAction::Hold
            }
            Fact::Connection { error } => self.link = error.map_or(Link::Up, Link::Failed),
            Fact::Check { name, ok, detail } => {
                world
                    .checks
                    .replayed
                    .insert(name.clone(), self.name.clone());
                world.record_check(&name, ok, detail);
            }
            Fact::Verdict { causes, .. } => self.witnessed = causes,
            Fact::Skipped { .. } => self.row.edit().skipped += 1,
            _ => {}
        }
    }
}
