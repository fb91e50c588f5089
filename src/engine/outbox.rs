//! Where every owner leaves what is to be logged, stored and done.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use chrono::NaiveDate;

use super::duty::Mode;
use super::effect::Effect;
use super::mask::Mask;
use super::observation::Observation;
use crate::model::{
    AgentName, Calendar, Changes, Event, Fact, Filing, Logged, Milestone, MilestoneKind, PauseId,
    Tally, Time, TimedTally,
};

/// A new tally is added to one of this many of the latest, if they share a second. That keeps a
/// flood of events from becoming a flood of rows.
const TALLIES_SEARCHED: usize = 16;

/// An event that was logged under an agent's name, on its way to that agent's feed.
pub struct LoggedEvent {
    pub agent: AgentName,
    pub at: Time,
    pub event: Arc<Event>,
    /// The size of its line in the log.
    pub bytes: usize,
}

/// A change that `[notify]` may have to be told of.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    PauseOpened(PauseId),
    Verdict(AgentName),
    /// A limit or a cap has begun to hold the agent back.
    Limit(AgentName),
    YourTurn(AgentName),
    /// Of a check that bears on no agent, and so changes no verdict.
    Check(String),
}

/// The output of the engine since it was last taken, and the time that it is stamped with.
///
/// Owners write to it, and only the router reads it.
pub struct Outbox {
    mode: Mode,
    now: Time,
    calendar: Calendar,
    mask: Mask,
    changes: Changes,
    effects: Vec<Effect>,
    /// Agents to look at again before this step ends.
    woken: BTreeSet<AgentName>,
    for_feeds: Vec<LoggedEvent>,
    for_causes: Vec<(AgentName, Observation)>,
    for_notices: Vec<Change>,
}

impl Outbox {
    pub fn new(mode: Mode, calendar: Calendar, now: Time) -> Self {
        Self {
            mode,
            now,
            calendar,
            mask: Mask::default(),
            changes: Changes::default(),
            effects: Vec::new(),
            woken: BTreeSet::new(),
            for_feeds: Vec::new(),
            for_causes: Vec::new(),
            for_notices: Vec::new(),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn calendar(&self) -> &Calendar {
        &self.calendar
    }

    pub fn today(&self) -> NaiveDate {
        self.calendar.day_of(self.now)
    }

    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    pub fn set_now(&mut self, now: Time) {
        self.now = now;
    }

    pub fn set_calendar(&mut self, calendar: Calendar) {
        self.calendar = calendar;
    }

    pub fn set_mask(&mut self, mask: Mask) {
        self.mask = mask;
    }

    /// Logs an agent's event.
    pub fn event(&mut self, agent: &AgentName, event: Arc<Event>, at: Time) {
        self.log(Some(agent), event, at);
    }

    /// Logs what the engine has just done to an agent, or found of it.
    pub fn fact(&mut self, agent: &AgentName, fact: Fact) {
        self.dated_fact(Some(agent), fact, self.now);
    }

    /// Logs a fact that is of no agent.
    pub fn general_fact(&mut self, fact: Fact) {
        self.dated_fact(None, fact, self.now);
    }

    /// Logs a fact as of `at`.
    ///
    /// A replayed log already holds the facts of its own run, so only what is found anew is added.
    /// A replayed history holds none, so its changes are.
    pub fn dated_fact(&mut self, agent: Option<&AgentName>, fact: Fact, at: Time) {
        let is_found_anew = matches!(
            fact,
            Fact::Verdict { .. } | Fact::Skipped { .. } | Fact::Changed { .. }
        );

        if self.mode == Mode::Live
            && let Some(agent) = agent
            && let Some(kind) = MilestoneKind::of(&fact)
        {
            self.changes.milestones.push(Milestone {
                at,
                agent: agent.clone(),
                kind,
                fact: fact.clone(),
            });
        }

        if self.mode == Mode::Live || is_found_anew {
            self.log(agent, Arc::new(fact.into()), at);
        }
    }

    /// Logs a line of prose, masked.
    pub fn note(&mut self, agent: Option<&AgentName>, text: String) {
        let text = self.mask.hide(text);

        self.dated_fact(agent, Fact::Note { text }, self.now);
    }

    fn log(&mut self, agent: Option<&AgentName>, event: Arc<Event>, at: Time) {
        let json = event.to_json(agent.map(AgentName::as_str), at);

        if let Some(agent) = agent {
            self.for_feeds.push(LoggedEvent {
                agent: agent.clone(),
                at,
                event,
                bytes: json.len(),
            });
        }

        self.changes.log.push(Logged {
            at,
            agent: agent.cloned(),
            json: json.into(),
        });
    }

    /// Stores an amount that was counted at `at`.
    pub fn tally(&mut self, tally: &Tally, at: Time) {
        let latest = self.changes.tallies.iter_mut().rev();

        for known in latest.take(TALLIES_SEARCHED) {
            let is_same = known.at.timestamp() == at.timestamp()
                && known.tally.kind == tally.kind
                && known.tally.name == tally.name
                && known.tally.agent == tally.agent;

            if is_same {
                known.tally.amount += tally.amount;
                return;
            }
        }

        self.changes.tallies.push(TimedTally {
            at,
            tally: tally.clone(),
        });
    }

    /// Stores what became of a finding, for the reports.
    pub fn filing(&mut self, filing: Filing) {
        if self.mode == Mode::Live {
            self.changes.filings.push(filing);
        }
    }

    /// Has the next commit reach the disk before anything acts on it.
    pub fn require_durable_commit(&mut self) {
        self.changes.durable = true;
    }

    /// Asks for something to be done, after the next commit.
    pub fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    /// Has the agent looked at again before this step ends.
    pub fn wake(&mut self, agent: &AgentName) {
        if !self.woken.contains(agent) {
            self.woken.insert(agent.clone());
        }
    }

    /// Tells the agent's causes of something that they may want to remember.
    pub fn observe(&mut self, agent: &AgentName, observation: Observation) {
        self.for_causes.push((agent.clone(), observation));
    }

    /// Offers a change to `[notify]`.
    pub fn announce(&mut self, change: Change) {
        self.for_notices.push(change);
    }

    /// Whether an effect waits that should not be put off. Lines for a tail can wait.
    pub fn has_urgent_effects(&self) -> bool {
        let can_wait = |effect: &Effect| matches!(effect, Effect::Stderr { .. });

        !self.effects.iter().all(can_wait)
    }

    pub fn next_woken(&mut self) -> Option<AgentName> {
        self.woken.pop_first()
    }

    pub fn drain_logged_events(&mut self) -> impl Iterator<Item = LoggedEvent> + use<> {
        mem::take(&mut self.for_feeds).into_iter()
    }

    pub fn drain_observations(&mut self) -> impl Iterator<Item = (AgentName, Observation)> {
        mem::take(&mut self.for_causes).into_iter()
    }

    pub fn drain_announcements(&mut self) -> impl Iterator<Item = Change> + use<> {
        mem::take(&mut self.for_notices).into_iter()
    }

    /// The log lines and tallies. The owners add their rows.
    pub fn take_changes(&mut self) -> Changes {
        mem::take(&mut self.changes)
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        mem::take(&mut self.effects)
    }
}
