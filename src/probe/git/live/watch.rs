//! What a supervisor holds in memory of its agents' repositories.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tracing::warn;

use super::archive::Archive;
use super::error::LookError;
use super::ledger::MOST_SITES;
use super::measure::{LookMeter, VersionArrivals};
use super::prune::{self, AgentState};
use super::record::{record_last_look, record_look};
use super::survey::LookContext;
use crate::config::ProgressFiles;
use crate::model::{AgentName, GitChange, Problem, Time};
use crate::probe::Novelty;

/// Looks at agents' repositories. Any method but `forget` may block.
#[derive(Default)]
pub struct Repositories {
    memories: Mutex<BTreeMap<AgentName, Arc<Mutex<AgentMemory>>>>,
    /// Agents whose archives are yet to be removed.
    forgotten: Mutex<BTreeSet<AgentName>>,
}

/// One agent's memories, by the folders that have had their first look. One in no repository has none.
#[derive(Default)]
struct AgentMemory(BTreeMap<PathBuf, Option<WorkMemory>>);

/// What the changes in one folder are measured against.
struct WorkMemory {
    novelty: Novelty,
    arrivals: VersionArrivals,
}

impl Repositories {
    /// Returns what has changed under `cwd` since this agent's last look, or `None` outside a repository.
    ///
    /// A supervisor's first look is a baseline, and finds no change.
    pub fn look(
        &self,
        cwd: &Path,
        progress: &ProgressFiles,
        context: &LookContext,
    ) -> Result<Option<GitChange>, Problem> {
        let memory = self.memory_of(context.agent);
        let mut memory = locked(&memory);

        self.remove_if_forgotten(context.state, context.agent)?;
        Ok(memory.look(cwd, progress, context)?)
    }

    fn memory_of(&self, agent: &str) -> Arc<Mutex<AgentMemory>> {
        let mut memories = locked(&self.memories);

        memories.entry(agent.into()).or_default().clone()
    }

    /// Whether this supervisor has looked at the agent's folder.
    pub fn has_looked_for(&self, agent: &str) -> bool {
        locked(&self.memories).contains_key(agent)
    }

    /// Records the rest of a run that a shutdown has cut short.
    pub fn take_last_look(&self, context: &LookContext) {
        if let Err(error) = record_last_look(context) {
            warn!(agent = context.agent, %error, "the last changes of a run were not recorded");
        }
    }

    /// Forgets an agent. Its archive goes at the next pruning, or before a new agent of that name can use it.
    pub fn forget(&self, agent: &AgentName) {
        locked(&self.memories).remove(agent);
        locked(&self.forgotten).insert(agent.clone());
    }

    /// Removes the archives of forgotten agents.
    pub fn remove_forgotten(&self, state: &Path) {
        let forgotten = locked(&self.forgotten).clone();

        for agent in forgotten {
            if let Err(error) = self.remove_if_forgotten(state, &agent) {
                warn!(%agent, %error, "the snapshots of a forgotten agent were not removed");
            }
        }
    }

    fn remove_if_forgotten(&self, state: &Path, agent: &str) -> Result<(), LookError> {
        if !locked(&self.forgotten).contains(agent) {
            return Ok(());
        }

        let archive = Archive::open_existing(state, agent)?;
        let is_still_due = locked(&self.forgotten).remove(agent);

        if is_still_due && let Some(archive) = archive {
            archive.remove()?;
        }

        Ok(())
    }

    /// Drops what is from before `cutoff` or over the bounds, and the archives of agents that have gone.
    pub fn prune(&self, state: &Path, cutoff: Time, agents: &BTreeMap<AgentName, AgentState>) {
        self.remove_forgotten(state);

        prune::prune_all(state, cutoff, |agent| match agents.get(agent) {
            Some(state) => *state,
            // It has come since the list was made.
            None if self.has_looked_for(agent) => AgentState::AtWork,
            None => AgentState::Gone,
        });
    }
}

impl AgentMemory {
    fn look(
        &mut self,
        cwd: &Path,
        progress: &ProgressFiles,
        context: &LookContext,
    ) -> Result<Option<GitChange>, LookError> {
        let archive = Archive::open(context.state, context.agent)?;
        let survey = record_look(&archive, cwd, context)?;

        let is_new_here = !self.0.contains_key(cwd);
        if is_new_here && self.0.len() >= MOST_SITES {
            self.0.pop_first();
        }

        let memory = self.0.entry(cwd.to_owned()).or_default();
        let Some(survey) = survey else {
            return Ok(None);
        };

        let memory = memory.get_or_insert_with(|| WorkMemory {
            novelty: Novelty::new(progress, &survey.repository.prefix),
            arrivals: VersionArrivals::default(),
        });
        memory.novelty.set_progress(progress);

        let mut meter = LookMeter {
            survey: &survey,
            vault: &archive.vault(),
            novelty: &mut memory.novelty,
            arrivals: &mut memory.arrivals,
        };

        if is_new_here || survey.last.is_none() {
            meter.learn_baseline()?;
            return Ok(Some(GitChange::default()));
        }

        meter.measure().map(Some)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
