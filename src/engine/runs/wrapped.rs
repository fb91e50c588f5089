//! The open runs of commands that `exec` has started.
//!
//! They stand beside an agent's own open run, and any number may overlap, as cron jobs do.

use std::collections::BTreeMap;

use crate::engine::by_agent::ByAgent;
use crate::engine::jump::Jump;
use crate::engine::processes::Stall;
use crate::model::{AgentName, RunId, Time, TreeSample, WrappedProcess};

/// Who tells of a wrapped run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Teller {
    /// An `exec` that is connected. It has no process if its command could not start.
    Exec(Option<WrappedProcess>),
    /// A replayed log, in which the run has this id.
    Log(RunId),
}

/// What is known of such a run while it lasts.
pub struct WrappedRun {
    agent: AgentName,
    teller: Teller,
    /// When it last printed anything.
    printed_at: Time,
    /// When it last did that, or gave any other sign of work.
    worked_at: Time,
    stall: Stall,
    /// The `activity` of the last sample of its tree.
    activity: Option<u64>,
}

impl WrappedRun {
    pub fn agent(&self) -> &AgentName {
        &self.agent
    }

    /// Its process, unless it has none or is only replayed.
    pub fn process(&self) -> Option<WrappedProcess> {
        match self.teller {
            Teller::Exec(process) => process,
            Teller::Log(_) => None,
        }
    }

    pub fn worked_at(&self) -> Time {
        self.worked_at
    }

    pub fn stall(&self) -> &Stall {
        &self.stall
    }

    /// When its tree should next be looked at.
    pub fn next_sample(&self) -> Time {
        self.stall.next_sample(self.printed_at)
    }

    pub fn record_asking(&mut self, now: Time) {
        self.stall.record_asking(now);
    }

    pub fn record_output(&mut self, now: Time) {
        self.printed_at = now;
        self.worked_at = now;
        self.stall = Stall::default();
    }

    /// Keeps a look at its tree. Where its output is not seen, any movement there stands for that.
    pub fn record_sample(&mut self, sample: TreeSample, now: Time) {
        let before = self.activity.replace(sample.activity);
        let has_moved = before.is_some_and(|activity| activity != sample.activity);
        if has_moved && self.process().is_some_and(|it| it.has_unseen_output) {
            self.worked_at = now;
        }

        self.stall.record(sample, now);
    }
}

/// Every wrapped run that has not ended.
#[derive(Default)]
pub struct WrappedRuns {
    open: BTreeMap<RunId, WrappedRun>,
    by_agent: ByAgent<RunId>,
}

impl WrappedRuns {
    pub fn get(&self, id: RunId) -> Option<&WrappedRun> {
        self.open.get(&id)
    }

    pub fn get_mut(&mut self, id: RunId) -> Option<&mut WrappedRun> {
        self.open.get_mut(&id)
    }

    /// The agent's runs, oldest first.
    pub fn of<'a>(&'a self, agent: &'a AgentName) -> impl Iterator<Item = (RunId, &'a WrappedRun)> {
        let own = self.by_agent.of(agent);

        own.filter_map(|id| Some((id, self.get(id)?)))
    }

    pub fn ids_of(&self, agent: &AgentName) -> Vec<RunId> {
        self.by_agent.of(agent).collect()
    }

    pub fn has_any_of(&self, agent: &AgentName) -> bool {
        self.of(agent).next().is_some()
    }

    /// The agent's run that a replayed log knows by this id.
    pub fn logged_as(&self, agent: &AgentName, logged: RunId) -> Option<RunId> {
        let mut own = self.of(agent);
        let (id, _) = own.find(|(_, run)| run.teller == Teller::Log(logged))?;

        Some(id)
    }

    /// Records that the agent has shown work by its events or its files. Any of its runs may be why.
    pub fn record_work(&mut self, agent: &AgentName, now: Time) {
        for id in self.by_agent.of(agent) {
            if let Some(run) = self.open.get_mut(&id) {
                run.worked_at = now;
            }
        }
    }

    pub(super) fn follow_clock(&mut self, jump: Jump) {
        for run in self.open.values_mut() {
            jump.follow([&mut run.printed_at, &mut run.worked_at]);
            run.stall = Stall::default();
        }
    }

    pub(super) fn insert(&mut self, id: RunId, agent: AgentName, teller: Teller, at: Time) {
        self.by_agent.insert(&agent, id);

        let run = WrappedRun {
            agent,
            teller,
            printed_at: at,
            worked_at: at,
            stall: Stall::default(),
            activity: None,
        };

        self.open.insert(id, run);
    }

    pub(super) fn remove(&mut self, id: RunId) {
        if let Some(run) = self.open.remove(&id) {
            self.by_agent.remove(&run.agent, id);
        }
    }
}
