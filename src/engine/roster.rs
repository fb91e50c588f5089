//! Which agents there are, and in what order they are shown.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::RangeInclusive;
use std::sync::Arc;

use chrono::NaiveDate;

use super::agent::{Agent, Life, StoredAgent, Tallies};
use super::deadlines::Deadlines;
use super::departed::DepartedSpend;
use super::outbox::{LoggedEvent, Outbox};
use crate::config::Config;
use crate::model::{
    AgentName, Amount, Body, Changes, FindingState, Finish, Logged, Origin, PrintedLines, Saved,
    SessionId, SimilarNames, Time, Watch, limits,
};
use crate::protocol;

/// At most [`limits::AGENTS`] agents, beside those of the config.
pub struct Roster {
    agents: BTreeMap<AgentName, Agent>,
    /// Configured agents in the file's order, then the rest as they came.
    order: Vec<AgentName>,
    /// The names of the agents, and of those in the config that have not been started.
    similar_names: SimilarNames,
    /// When each agent next wants to be looked at.
    wake_at: Deadlines<AgentName>,
    /// Agents that may have rows to store.
    unsaved: BTreeSet<AgentName>,
    /// Agents whose rows are to be deleted.
    removed: Vec<AgentName>,
    removals: u64,
    departed: DepartedSpend,
}

impl Roster {
    /// Takes the agents, and all that is theirs, out of what the store holds.
    pub fn load(saved: &mut Saved, today: NaiveDate) -> Self {
        let mut rows = mem::take(&mut saved.rows.agents);
        rows.sort_by_key(|row| row.first_seen);

        let order: Vec<AgentName> = rows.iter().map(|row| row.name.clone()).collect();
        let mut stored = BTreeMap::new();
        for row in rows {
            stored.insert(row.name.clone(), StoredAgent::new(row));
        }

        let mut departed = DepartedSpend::default();
        let of_departed = saved
            .days
            .extract_if(.., |it| !stored.contains_key(&it.agent));
        for tally in of_departed.filter(|tally| tally.day == today) {
            departed.add(&Tallies::load(&tally.agent.clone(), &[tally]), today);
        }

        share_out(saved, &mut stored);

        let mut roster = Self {
            agents: BTreeMap::new(),
            similar_names: order.iter().collect(),
            order,
            wake_at: Deadlines::default(),
            unsaved: BTreeSet::new(),
            removed: Vec::new(),
            removals: 0,
            departed,
        };

        for (name, stored) in stored {
            roster.agents.insert(name, Agent::load(stored));
        }
        for logged in saved.recent.iter().filter_map(read_back) {
            if let Some(agent) = roster.agents.get_mut(&logged.agent) {
                agent.turn_mut().recall(&logged.event, logged.at);
            }

            roster.add_to_feed(logged);
        }

        roster
    }

    pub fn get(&self, name: &str) -> Option<&Agent> {
        self.agents.get(name)
    }

    /// The agent, if it is on show.
    pub fn get_listed(&self, name: &str) -> Option<&Agent> {
        self.get(name).filter(|agent| agent.lifecycle().is_listed())
    }

    /// The agent, to be changed without being looked at again for it.
    pub fn edit_quietly(&mut self, name: &str) -> Option<&mut Agent> {
        let agent = self.agents.get_mut(name)?;

        if !self.unsaved.contains(name) {
            self.unsaved.insert(agent.name().clone());
        }

        Some(agent)
    }

    /// The agent, to be changed. It is looked at again before this step ends.
    pub fn edit_and_wake(&mut self, name: &str, out: &mut Outbox) -> Option<&mut Agent> {
        let agent = self.edit_quietly(name)?;
        out.wake(agent.name());

        Some(agent)
    }

    /// Every agent, on show or not, in the order of their names.
    pub fn all(&self) -> impl Iterator<Item = &Agent> {
        self.agents.values()
    }

    pub fn count(&self) -> usize {
        self.agents.len()
    }

    /// What the agents that have been removed spent on a day.
    pub fn departed_spend(&self, today: NaiveDate) -> DepartedSpend {
        self.departed.on(today)
    }

    /// How many agents have been removed. Until that changes, a name means the same agent.
    pub fn removals(&self) -> u64 {
        self.removals
    }

    pub fn names(&self) -> Vec<AgentName> {
        self.agents.keys().cloned().collect()
    }

    /// The agents on show, in the order in which they are shown.
    pub fn listed(&self) -> impl Iterator<Item = &Agent> {
        self.order.iter().filter_map(|name| self.get_listed(name))
    }

    /// The agents whose spend the day's total counts: those on show, and discovered ones that were.
    pub fn spenders(&self) -> impl Iterator<Item = &Agent> {
        self.all().filter(|agent| {
            agent.lifecycle().is_listed() || agent.lifecycle().origin() == Origin::Discovered
        })
    }

    /// Whether a `run` or a `watch` may not have this name.
    pub fn is_taken(&self, name: &str, config: &Config) -> bool {
        let is_in_use = |agent: &Agent| {
            let lifecycle = agent.lifecycle();

            agent.is_busy()
                || agent.attendance().is_some()
                || lifecycle.is_attached()
                || lifecycle.origin() == Origin::Watch
                || lifecycle.life() == Life::Forgotten
        };

        config.agent(name).is_some()
            || self.is_busy_with_run(name)
            || self.get(name).is_some_and(is_in_use)
    }

    /// Whether the name is that of a `run` whose session waits to go on, though it may have no process.
    pub fn keeps_session(&self, name: &str) -> bool {
        self.get_listed(name).is_some_and(|agent| {
            let is_over = matches!(
                agent.lifecycle().finished(),
                Some(Finish::Ran | Finish::Until | Finish::Stopped)
            );
            let is_loop = agent.spec().until.is_some();
            let is_open = agent.spec().conversation || is_loop;

            agent.resumable_session().is_some()
                && (agent.session().last_break().is_some() || (is_open && !is_over))
        })
    }

    /// The agents whose latest session is this one.
    pub fn in_session(&self, id: &SessionId) -> impl Iterator<Item = &Agent> {
        self.all().filter(move |it| it.session().id() == Some(id))
    }

    /// Whether the agent of this name would lose a session by adopting this one.
    pub fn has_session_other_than(&self, name: &str, adopted: &SessionId) -> bool {
        let session = self.get_listed(name).and_then(Agent::resumable_session);

        session.is_some_and(|own| own != adopted)
    }

    /// Whether the name is that of a `run` whose job is about to begin, or is not over.
    pub fn is_busy_with_run(&self, name: &str) -> bool {
        self.get(name).is_some_and(|agent| {
            let lifecycle = agent.lifecycle();
            let is_about_to_run = lifecycle.is_enabled() && agent.wants_to_run();

            lifecycle.origin() == Origin::Run && (agent.is_busy() || is_about_to_run)
        })
    }

    /// Whether the agent of this name is a `watch` of this source.
    pub fn watches(&self, name: &str, source: &str) -> bool {
        let watch = self.get(name).and_then(|agent| agent.subscriber().watch());

        watch.is_some_and(|watch| watch.source == source)
    }

    /// The agents that `watch` made, and that this supervisor has yet to take up again.
    pub fn dormant_watches(&self) -> BTreeMap<AgentName, Watch> {
        let mut watches = BTreeMap::new();

        for agent in self.all() {
            if agent.lifecycle().origin() == Origin::Watch
                && !agent.lifecycle().is_enabled()
                && let Some(watch) = agent.subscriber().watch()
            {
                watches.insert(agent.name().clone(), watch.clone());
            }
        }

        watches
    }

    /// The agents that came from a config, and are not in this one.
    pub fn left_config(&self, config: &Config) -> Vec<AgentName> {
        // A supervisor that has been given no config file says nothing of what has left it.
        if config.path.is_none() {
            return Vec::new();
        }

        self.all()
            .filter(|agent| agent.lifecycle().origin() == Origin::Config)
            .filter(|agent| config.agent(agent.name()).is_none())
            .map(|agent| agent.name().clone())
            .collect()
    }

    /// What the agents that draw on a budget have spent in a unit, on these days.
    pub fn spent_on(&self, budget: &str, unit: &str, days: RangeInclusive<NaiveDate>) -> Amount {
        self.all()
            .filter(|agent| agent.spec().budgets().contains(&budget))
            .filter_map(|agent| agent.tallies().spend_in(unit, days.clone()))
            .sum()
    }

    /// Returns the agent of this name, made if need be, and back on show if it had retired. Returns
    /// None when there is no room for another.
    pub fn enlist(&mut self, name: &str, first_seen: Time, config: &Config) -> Option<AgentName> {
        if let Some(agent) = self.agents.get_mut(name) {
            let name = agent.name().clone();

            if agent.lifecycle().life() == Life::Retired {
                agent.lifecycle_mut().relist();
                self.order.retain(|known| *known != name);
                self.order.push(name.clone());
            }

            return Some(name);
        }

        let spec = config.agent(name);
        if spec.is_none() && self.agents.len() >= limits::AGENTS {
            return None;
        }

        let name = AgentName::from(name);
        let agent = Agent::new(name.clone(), first_seen, spec);

        tracing::debug!(agent = %name, "a new agent");
        self.removed.retain(|gone| *gone != name);
        self.similar_names.add(&name);
        self.agents.insert(name.clone(), agent);
        self.order.push(name.clone());
        self.unsaved.insert(name.clone());

        Some(name)
    }

    /// Takes note of the config's names, whether or not their agents are started.
    pub fn learn_names(&mut self, config: &Config) {
        for spec in &config.agents {
            self.similar_names.add(&spec.name);
        }
    }

    /// A warning for each set of agents whose names a person would take for one.
    pub fn name_warnings(&self, config: &Config) -> Vec<String> {
        self.similar_names
            .warnings(|name| self.get_listed(name).is_some() || config.agent(name).is_some())
    }

    /// Puts the config's agents first, in the file's order.
    pub fn sort(&mut self, config: &Config) {
        let names = config.agents.iter().map(|spec| &spec.name);
        let places: BTreeMap<&AgentName, usize> = names.zip(0..).collect();

        self.order
            .sort_by_cached_key(|name| places.get(name).copied().unwrap_or(places.len()));
    }

    /// Drops a forgotten agent, here and in the store. Its history stays.
    pub fn remove(&mut self, name: &AgentName, today: NaiveDate) {
        if let Some(agent) = self.agents.remove(name) {
            self.departed.add(agent.tallies(), today);
        }

        self.similar_names.remove(name);
        self.order.retain(|known| known != name);
        self.wake_at.set(name, None);
        self.removed.push(name.clone());
        self.removals += 1;
    }

    /// Adds an event to its agent's feed. Returns the output of the command that it ends, if any.
    pub fn add_to_feed(&mut self, logged: LoggedEvent) -> Option<PrintedLines> {
        let agent = self.agents.get_mut(&logged.agent)?;

        // The entry of a change to its repository says all that the counts from it do.
        if let Body::Metric(reading) = &logged.event.body
            && agent.metrics().is_inferred(&reading.name)
        {
            return None;
        }

        // Open tasks have a pane of their own. The feed has each as it is ticked.
        if let Body::Finding(update) = &logged.event.body
            && let Some(row) = agent.findings().get(&update.id)
            && row.is_task()
            && (row.is_past_task() || update.state != Some(FindingState::Done))
        {
            return None;
        }

        agent.feed_mut().add(logged)
    }

    /// When the next agent wants to be looked at.
    pub fn deadline(&self) -> Option<Time> {
        self.wake_at.next()
    }

    pub fn set_wake_at(&mut self, name: &AgentName, at: Option<Time>) {
        self.wake_at.set(name, at);
    }

    /// Has the agents looked at whose time has come.
    pub fn wake_due(&self, out: &mut Outbox) {
        for name in self.wake_at.due(out.now()) {
            out.wake(name);
        }
    }

    /// Has every agent looked at, because something has changed that may bear on any.
    pub fn wake_all(&self, out: &mut Outbox) {
        for name in self.agents.keys() {
            out.wake(name);
        }
    }

    pub fn mark_all_changed(&mut self) {
        for (name, agent) in &mut self.agents {
            agent.mark_all_changed();
            self.unsaved.insert(name.clone());
        }
    }

    pub fn save(&mut self, changes: &mut Changes) {
        changes.forgotten.append(&mut self.removed);

        for name in mem::take(&mut self.unsaved) {
            if let Some(agent) = self.agents.get_mut(&name) {
                agent.save(changes);
            }
        }
    }
}

/// Hands each stored row to its agent. The rows of an agent that has gone are left in the store.
fn share_out(saved: &mut Saved, stored: &mut BTreeMap<AgentName, StoredAgent>) {
    for row in saved.rows.recipes.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.recipe = Some(row.recipe);
        }
    }
    for row in saved.rows.findings.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.findings.push(row);
        }
    }

    for row in saved.rows.metrics.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.metrics.push(row);
        }
    }

    for row in saved.rows.own_budgets.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.own_budgets.push(row);
        }
    }

    for row in saved.rows.pins.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.pins.push(row);
        }
    }

    for row in saved.rows.documents.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.documents.push(row);
        }
    }

    for row in saved.rows.followed_logs.drain(..) {
        if let Some(agent) = stored.get_mut(&row.agent) {
            agent.followed_logs.push(row);
        }
    }

    for tally in saved.days.drain(..) {
        if let Some(agent) = stored.get_mut(&tally.agent) {
            agent.tallies.push(tally);
        }
    }

    for ids in saved.event_ids.drain(..) {
        if let Some(agent) = stored.get_mut(&ids.agent) {
            agent.event_ids.extend(ids.hashes);
        }
    }
}

/// A stored line of the log as the event that it was, if it is an agent's.
fn read_back(line: &Logged) -> Option<LoggedEvent> {
    Some(LoggedEvent {
        agent: line.agent.clone()?,
        at: line.at,
        event: Arc::new(protocol::read_logged(&line.json)?),
        bytes: line.json.len(),
    })
}
