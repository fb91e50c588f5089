//! Every decision that dogwatch makes. The engine has no I/O and no clock: inputs and the time go in, and changed
//! rows, log lines and effects come out. So replays and simulated weeks run the same code as the supervisor.

mod agent;
mod budgets;
mod causes;
mod checks;
mod daily;
mod findings;
mod ingest;
mod io;
mod load;
mod notify;
mod operate;
mod pauses;
mod process;
mod progress;
mod risk;
mod runs;
mod show;
mod step_loop;
mod table;
#[cfg(test)]
mod tests;
mod work;
mod world;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use io::*;
pub use show::Viewer;

use self::agent::Agent;
use self::world::World;
use crate::config::Config;
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Live,
    /// Shows a store that no supervisor is serving.
    Offline,
    /// Follows a log on the log's own clock.
    Replay,
}

pub struct Engine {
    world: World,
    agents: BTreeMap<AgentName, Agent>,
    /// The agents on show: configured ones in the file's order, then the rest as they came.
    listed: Vec<AgentName>,
}

impl Engine {
    pub fn step(&mut self, input: Input, now: Time) {
        self.world.now = now;
        match input {
            Input::Wake if self.world.mode == Mode::Live => {}
            // Only a live engine sets alarms to keep its evidence fresh.
            Input::Wake => self.touch_all(),
            Input::Away { since } => self.away(since),
            Input::ClockJumped(by) => self.clock_jumped(by),
            Input::Configure { config, start } => self.configure(config, start),
            Input::Heard(source, batch) => self.hear(&source, batch),
            Input::Process(id, news) => self.process_news(id, news),
            Input::Connection(agent, link) => {
                _ = self.with(&agent, |agent, world| agent.connection(link, world))
            }
            Input::Delivery(pause, delivery) => self.delivery(pause, delivery),
            Input::AskerLeft(key) => self.world.asker_left(&key),
            Input::Probed(agent, sight) => {
                _ = self.with(&agent, |agent, world| agent.looked(sight, world))
            }
            Input::Inspected(flaws) => self.inspected(flaws),
            Input::ReportWritten(markdown) => self.world.send_report(markdown),
            Input::StoreFailed { error, unstored } => self.store_failed(error, unstored),
            Input::StoreRecovered => self.store_recovered(),
            Input::Warning { topic, text } => self.world.warn(topic, text),
            Input::Shutdown => self.shut_down(),
        }
        self.settle();
    }

    /// When the engine next wants [`Input::Wake`].
    pub fn next_deadline(&self) -> Option<Time> {
        self.agents
            .values()
            .filter_map(|agent| agent.wake_at)
            .chain(self.world.wake_at)
            .min()
    }

    /// Whether something waits on the next commit, which then should not be put off.
    pub fn is_urgent(&self) -> bool {
        self.world.pauses.rows.has_changes()
            || self
                .world
                .effects
                .iter()
                .any(|effect| !matches!(effect, Effect::Stderr { .. }))
    }

    pub fn has_warning(&self, topic: WarningTopic) -> bool {
        self.world.warnings.contains_key(&topic)
    }

    pub fn is_up(&self) -> bool {
        self.world.up
    }

    /// What must be stored, and then what must be done.
    pub fn take(&mut self) -> (Changes, Vec<Effect>) {
        for name in std::mem::take(&mut self.world.unsaved) {
            if let Some(agent) = self.agents.get_mut(&name) {
                agent.save(&mut self.world.changes);
            }
        }
        self.world.save();
        (
            std::mem::take(&mut self.world.changes),
            std::mem::take(&mut self.world.effects),
        )
    }

    /// Text that the engine itself composes, or takes from the operator, passes through `masker` before it is kept.
    pub fn mask_with(&mut self, masker: Arc<dyn TextVisitor>) {
        self.world.masker = Some(masker);
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.world.config
    }

    /// After [`Input::Shutdown`]: whether every child has gone.
    pub fn is_drained(&self) -> bool {
        self.world
            .processes
            .values()
            .all(|process| process.purpose.is_left_running())
    }

    /// Where an agent's subscription left off.
    pub fn cursor(&self, agent: &str) -> Option<String> {
        self.agents.get(agent)?.row.cursor.clone()
    }

    fn with<T>(&mut self, name: &str, act: impl FnOnce(&mut Agent, &mut World) -> T) -> Option<T> {
        let agent = self.agents.get_mut(name)?;
        self.world.touch(&agent.name);
        Some(act(agent, &mut self.world))
    }

    fn touch_all(&mut self) {
        self.world.touched.extend(self.agents.keys().cloned());
    }

    /// Does whatever has become due or possible, until nothing more is.
    fn settle(&mut self) {
        let now = self.world.now;
        let due = self
            .agents
            .values()
            .filter(|agent| agent.wake_at.is_some_and(|at| at <= now));
        self.world
            .touched
            .extend(due.map(|agent| agent.name.clone()));
        self.expire_pauses();
        self.world.tend_processes();
        self.world.tend_checks();
        while let Some(name) = self.world.touched.pop_first() {
            let Some(agent) = self.agents.get_mut(&name) else {
                continue;
            };
            agent.settle(&mut self.world);
            if agent.forgotten && !self.world.has_processes(&name) {
                self.agents.remove(&name);
                self.world.changes.forgotten.push(name.clone());
            }
            self.world.unsaved.insert(name);
        }
        self.send_notices();
        self.world.tend_calendar();
        self.world.wake_at = self.world.next_deadline();
        for line in &self.world.changes.log[self.world.fed..] {
            if let Some(agent) = line
                .agent
                .as_ref()
                .and_then(|name| self.agents.get_mut(name))
            {
                agent.feed(line);
            }
        }
        self.world.fed = self.world.changes.log.len();
    }

    fn inspected(&mut self, flaws: Vec<Flaw>) {
        if std::mem::replace(&mut self.world.flaws, flaws) != self.world.flaws {
            self.touch_all();
        }
    }

    fn away(&mut self, since: Time) {
        self.world.note_away(since);
        self.touch_all();
    }

    /// The wall clock was set. No time has passed, so no budget refills and no limit is nearer.
    fn clock_jumped(&mut self, by: Span) {
        self.world.shift_ledgers(by);
        for process in self.world.processes.values_mut() {
            process.shift(by);
        }
        self.world.checks.shift(by);
        if by > Span::zero() {
            self.world.remember_away(self.world.now - by);
        }
        self.world.note(
            None,
            format!("the clock was set by {} seconds", by.num_seconds()),
        );
        self.touch_all();
    }

    fn store_failed(&mut self, error: String, unstored: u64) {
        let (_, before) = self.world.store_fault.take().unwrap_or_default();
        self.world.store_fault = Some((error, before + unstored));
        self.touch_all();
    }

    /// Rows that changed meanwhile were never written, so all are written again.
    fn store_recovered(&mut self) {
        let Some((error, unstored)) = self.world.store_fault.take() else {
            return;
        };
        self.world.note(
            None,
            format!(
                "the store works again; {} could not be stored ({error})",
                words::count(unstored, "event")
            ),
        );
        self.world.mark_all_changed();
        self.agents.values_mut().for_each(Agent::mark_all_changed);
        self.touch_all();
    }

    fn shut_down(&mut self) {
        self.world.closing = true;
        self.world.meta.edit().closed = true;
        self.world.recall_answers();
        self.world.fact(None, Fact::Stopped);
        for id in self.world.processes.keys().copied().collect::<Vec<_>>() {
            self.world.end_process(id, EndedBy::Operator);
        }
        self.touch_all();
    }
}
