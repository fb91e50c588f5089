//! Finds the agent that each event is of, dates the event, and hands it to that agent's route.

use std::collections::BTreeSet;
use std::mem;

use super::channel::Channel;
use super::clock::Timekeeping;
use super::discovering::{self, Discovering};
use super::installer::Installer;
use super::intake::Intake;
use super::logged_facts::LoggedFacts;
use super::room::Room;
use super::{crossing, documents, progress, session_life, showing};
use crate::config::Config;
use crate::engine::budgets::Budgets;
use crate::engine::causes::Verdicts;
use crate::engine::checks::{CheckResult, Checks};
use crate::engine::discoveries::Discoveries;
use crate::engine::duty::Duty;
use crate::engine::emissions::Emissions;
use crate::engine::input::{Batch, Source};
use crate::engine::notices::Notices;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::engine::runs::Runs;
use crate::engine::session_totals::{NewShare, SessionTotals};
use crate::engine::troubles::Troubles;
use crate::engine::uptime::Uptime;
use crate::engine::wall_clocks::WallClocks;
use crate::model::{
    AgentName, Body, Event, Fact, ProbeResult, Protocol, RepositoryLook, Skip, SkipSubject,
    WRITTEN_AGENT, WallClock, WarningTopic, limits,
};
use crate::protocol;

/// The owners that events can reach, live or replayed. One source may speak for many agents.
pub struct Hearing<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub budgets: &'a mut Budgets,
    pub checks: &'a mut Checks,
    pub discoveries: &'a mut Discoveries,
    pub emissions: &'a mut Emissions,
    pub notices: &'a mut Notices,
    pub pauses: &'a mut Pauses,
    pub processes: &'a mut Processes,
    pub roster: &'a mut Roster,
    pub runs: &'a mut Runs,
    pub session_totals: &'a mut SessionTotals,
    pub troubles: &'a mut Troubles,
    pub uptime: &'a mut Uptime,
    pub verdicts: &'a mut Verdicts,
    pub wall_clocks: &'a mut WallClocks,
    pub out: &'a mut Outbox,
}

impl Hearing<'_> {
    /// Takes in what one read of a source brought. Returns why each event that was dropped was.
    pub fn hear(&mut self, source: Source, mut batch: Batch) -> Vec<Skip> {
        let mut dropped = Vec::new();

        // A source that has been closed is not heard.
        let Some(channel) = Channel::of(&source, self.roster, self.processes) else {
            return dropped;
        };

        if let Source::Emit { id, .. } = source {
            if self.emissions.contains(&id) {
                return dropped;
            }
            self.emissions.remember(id);

            if batch.events.iter().any(discovering::shows_turn)
                && let Some(agent) = self.roster.edit_quietly(&channel.owner)
                && let Some(attendance) = agent.attendance_mut()
            {
                attendance.record_hook();
            }
        }

        crossing::drop_overtaken_result(&mut batch, &channel, self.processes);
        self.make_room_for(&batch.events, &channel.owner);

        if batch.is_at_work || !batch.events.is_empty() {
            let now = self.out.now();
            self.runs.wrapped_mut().record_work(&channel.owner, now);
        }

        for printed in batch.live.printed {
            showing::show_output(channel.owner.clone(), printed, self.out.now(), self.out);
        }
        for event in batch.events {
            dropped.extend(self.hear_event(event, &channel));
        }
        showing::show_speech(&channel.owner, batch.live.spoken, self.roster, self.out);

        if !batch.skipped.is_empty() {
            self.roster
                .enlist(&channel.owner, self.out.now(), self.config);
        }
        if let Some(mut intake) = self.intake(&channel.owner) {
            if batch.is_at_work {
                intake.at_work();
            }
            intake.agent.skips_mut().set_lost_frame(batch.lost_frame);
            intake.end_batch(batch.skipped, batch.cursor, &channel);
        }

        dropped
    }

    /// The agent that an `ask` or an `exec` names, made if need be. One that cannot be is warned of.
    pub fn enlist(&mut self, name: &str) -> Option<AgentName> {
        self.room().make_for(&BTreeSet::from([name]));

        let now = self.out.now();
        let enlisted = self.installer().agent_for_event(name, now);

        if let Err(why) = &enlisted {
            self.troubles
                .warn(WarningTopic::Agents, why.to_string(), self.out);
        }

        enlisted.ok()
    }

    fn make_room_for(&mut self, events: &[Event], owner: &AgentName) {
        if self.roster.count() + events.len() < limits::AGENTS {
            return;
        }

        let names = events.iter().map(|it| it.agent.as_deref().unwrap_or(owner));
        self.room().make_for(&names.collect());
    }

    /// Logs and applies the news that a `say` never reached a source.
    pub fn say_failed(&mut self, source: &Source, why: &str) {
        let Some(channel) = Channel::of(source, self.roster, self.processes) else {
            return;
        };

        let message = format!("our `say` was not delivered: {why}");
        let event = Event::with_message(protocol::SAY_FAILED, message);

        self.hear_event(event, &channel);
    }

    /// Takes in a probe's result. Its documents come last, so that their successes find the metrics moved.
    pub fn probed(&mut self, name: &AgentName, mut result: ProbeResult) {
        let Some(agent) = self.roster.edit_and_wake(name, self.out) else {
            return;
        };

        if let Some(fault) = result.log_fault.take() {
            agent.log_mut().record_fault(fault, self.out.now());
        }

        let readings = mem::take(&mut result.documents);
        progress::probed(agent, result, self.out);

        let channel = Channel::one_way(name, Protocol::Native);
        let calendar = &self.config.calendar;
        for event in documents::take(self.roster, name, readings, calendar, self.out) {
            self.hear_event(event, &channel);
        }
        for event in documents::resolutions(self.roster, name, self.out.now()) {
            self.hear_event(event, &channel);
        }
    }

    /// Takes in what a look at an agent's repository has found.
    pub fn looked(&mut self, name: &AgentName, mut look: RepositoryLook) {
        let Some(agent) = self.roster.edit_and_wake(name, self.out) else {
            return;
        };

        if look.git.is_some() {
            session_life::record_branch(agent, look.branch.take(), self.runs);
        }

        progress::looked(agent, look, self.out);
    }

    /// Returns why the event was dropped, if it was.
    fn hear_event(&mut self, mut event: Event, channel: &Channel) -> Option<Skip> {
        if self.only_names_speaker(&event, &channel.owner) {
            let speaker = event.agent.take();
            event.extra.insert(WRITTEN_AGENT.into(), speaker.into());
        }

        let now = self.out.now();
        let named = event.agent.clone();
        let name = named.as_deref().unwrap_or(&channel.owner);

        let calendar = &self.config.calendar;
        let mut placed = self
            .wall_clocks
            .place_times(name, &mut event, calendar, now);

        // A replay goes by its log's own clock, whenever that began.
        if self.duty != Duty::Replay {
            placed = placed.and(WallClock::drop_uptime(&mut event));
        }
        let at = event.ts.map_or(now, |ts| ts.min(now));

        if let Body::Fact(fact) = &event.body
            && event.agent.is_none()
        {
            self.replay_general_fact(fact);
            return None;
        }

        let name = match self.installer().agent_for_event(name, at) {
            Ok(name) => name,
            Err(why) => return Some(self.refuse_event(&channel.owner, why.to_string())),
        };

        // The estimate from its tokens stands in place of a figure that holds the session's past.
        if let Body::Spend(spent) = &mut event.body
            && self.session_totals.keep_new_share(spent, at) == NewShare::Unknown
        {
            return None;
        }

        if let Body::Fact(_) = event.body {
            self.logged_facts(&name)?.hear(event, at);
            return None;
        }

        if let Body::AgentSession { id, .. } = &event.body {
            self.discovering().session_named(&name, &id.into());
        }

        let mut intake = self.intake(&name)?;
        let dropped = intake.hear(event, at, channel);

        if let Err(problem) = placed {
            intake.skip(problem.to_string());
        }

        dropped
    }

    /// Whether an event that names another agent is part of the turn that its source's agent is in.
    fn only_names_speaker(&self, event: &Event, owner: &AgentName) -> bool {
        let Some(named) = &event.agent else {
            return false;
        };

        // It has a turn of its own, or is the owner.
        if self.runs.current(named).is_some() {
            return false;
        }

        let (Some(run), Some(agent)) = (self.runs.current(owner), self.roster.get(owner)) else {
            return false;
        };

        // Our own log names the right agent already.
        !run.is_ended_by_log() && agent.turn().claims(event)
    }

    /// Counts an event that has no agent to go to against its source, or else warns of it.
    fn refuse_event(&mut self, source: &AgentName, why: String) -> Skip {
        match self.intake(source) {
            Some(mut intake) => intake.skip(why.clone()),
            None => self
                .troubles
                .warn(WarningTopic::Agents, why.clone(), self.out),
        }

        Skip {
            why,
            subject: SkipSubject::Other,
        }
    }

    /// Applies a fact of a replayed log that is of no agent.
    fn replay_general_fact(&mut self, fact: &Fact) {
        if let Fact::Away { since } = fact
            && *since < self.out.now()
        {
            self.timekeeping().was_away(*since);
        } else if let Fact::Check { name, ok, detail } = fact {
            let result = CheckResult {
                ok: *ok,
                detail: detail.clone(),
            };
            self.checks.record(name, result, self.out);
        } else if let Fact::Started { .. } = fact {
            // A new supervisor logs again whatever still stands.
            self.verdicts.forget_logged_causes();

            for name in self.roster.names() {
                if let Some(agent) = self.roster.edit_and_wake(&name, self.out) {
                    agent.lifecycle_mut().unfinish();
                }
            }
        }
    }

    /// The owners among these that keep something for each agent.
    pub fn room(&mut self) -> Room<'_> {
        Room {
            budgets: self.budgets,
            processes: self.processes,
            roster: self.roster,
            runs: self.runs,
            troubles: self.troubles,
            verdicts: self.verdicts,
            out: self.out,
        }
    }

    /// The owners among these that remember times.
    pub fn timekeeping(&mut self) -> Timekeeping<'_> {
        Timekeeping {
            budgets: self.budgets,
            checks: self.checks,
            notices: self.notices,
            pauses: self.pauses,
            processes: self.processes,
            roster: self.roster,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        }
    }

    /// The owners among these that a discovered session's coming and going bear on.
    pub fn discovering(&mut self) -> Discovering<'_> {
        Discovering {
            config: self.config,
            budgets: self.budgets,
            discoveries: self.discoveries,
            pauses: self.pauses,
            processes: self.processes,
            roster: self.roster,
            runs: self.runs,
            out: self.out,
        }
    }

    fn installer(&mut self) -> Installer<'_> {
        Installer {
            config: self.config,
            duty: self.duty,
            roster: self.roster,
            pauses: self.pauses,
            out: self.out,
        }
    }

    fn intake(&mut self, name: &str) -> Option<Intake<'_>> {
        Some(Intake {
            agent: self.roster.edit_and_wake(name, self.out)?,
            budgets: self.budgets,
            pauses: self.pauses,
            processes: self.processes,
            runs: self.runs,
            uptime: self.uptime,
            out: self.out,
        })
    }

    fn logged_facts(&mut self, name: &str) -> Option<LoggedFacts<'_>> {
        Some(LoggedFacts {
            agent: self.roster.edit_and_wake(name, self.out)?,
            budgets: self.budgets,
            checks: self.checks,
            pauses: self.pauses,
            runs: self.runs,
            verdicts: self.verdicts,
            uptime: self.uptime,
            out: self.out,
        })
    }
}
