//! What a look at an agent's repository needs to know of the engine's state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::api::Reply;
use crate::engine::Engine;
use crate::model::{AgentName, TextVisitor};
use crate::probe::git::{self, AgentState, LatestRun, LookContext};

/// An agent's part in a look, which another thread can take with it.
pub struct LookOrder {
    agent: AgentName,
    run: Option<LatestRun>,
    other_folders: Vec<PathBuf>,
}

impl LookOrder {
    pub fn new(engine: &Engine, agent: &AgentName) -> Self {
        let mut other_folders = Vec::new();

        for other in engine.roster().all() {
            if other.lifecycle().is_listed() && other.name() != agent {
                let tasks = other.spec().work();
                other_folders.extend(tasks.map(|(_, task)| &task.settings.cwd));
            }
        }

        // This is done at the end of every run, and bytes compare many times faster than paths.
        other_folders.sort_unstable_by_key(|folder| folder.as_os_str());
        other_folders.dedup_by_key(|folder| folder.as_os_str());

        Self {
            agent: agent.clone(),
            run: latest_run(engine, agent),
            other_folders: other_folders.into_iter().cloned().collect(),
        }
    }

    pub fn context<'a>(&'a self, state: &'a Path, masker: &'a dyn TextVisitor) -> LookContext<'a> {
        LookContext {
            state,
            agent: &self.agent,
            run: self.run,
            other_folders: &self.other_folders,
            masker,
        }
    }

    /// Answers [`Request::PreviewChanges`](crate::api::Request::PreviewChanges). It blocks.
    pub fn preview(&self, state: &Path, masker: &dyn TextVisitor) -> Reply {
        match git::preview_changes(&self.context(state, masker)) {
            Ok(()) => Reply::Done(String::new()),
            Err(mut problem) => {
                masker.text(&mut problem.what);
                Reply::Refused(problem)
            }
        }
    }
}

fn latest_run(engine: &Engine, name: &AgentName) -> Option<LatestRun> {
    let mut runs = engine.runs().of_agent(name);
    let latest = runs.next()?;

    // What its `after` command changes is part of the run.
    let job = engine.roster().get(name)?.job();
    let is_audited = job.run().is_some() && engine.processes().helper_of(name).is_some();

    Some(LatestRun {
        id: latest.id,
        started_at: latest.started_at,
        ended_at: if is_audited { None } else { latest.ended_at },
        previous_ended_at: runs.next().and_then(|previous| previous.ended_at),
    })
}

/// Returns how each agent stands, for the pruning of what is kept of its changes.
pub fn agent_states(engine: &Engine) -> BTreeMap<AgentName, AgentState> {
    let mut states = BTreeMap::new();

    for agent in engine.roster().all() {
        let name = agent.name();
        let is_at_work = agent.job().is_in_hand() || engine.processes().has_any_of(name);

        let state = if is_at_work {
            AgentState::AtWork
        } else {
            AgentState::AtRest
        };
        states.insert(name.clone(), state);
    }

    states
}
