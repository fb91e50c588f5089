//! The watches on agents' documents and logs.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::task::JoinSet;

use super::hub::Hub;
use super::sources::{self, FileWatchPlan};
use super::tails::AgentTail;
use crate::model::AgentName;

/// The tasks of each open watch. They end when they are dropped.
pub struct FileWatches {
    hub: Arc<Hub>,
    runtime: Handle,
    open: BTreeMap<AgentName, JoinSet<()>>,
}

impl FileWatches {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            open: BTreeMap::new(),
        }
    }

    /// Opens a watch on an agent's files, in place of any that it had.
    pub fn open(&mut self, plan: FileWatchPlan, tail: &Arc<AgentTail>) {
        let spec = plan.spec.clone();
        let mut tasks = JoinSet::new();

        if !spec.files.documents.is_empty() {
            let watching = sources::watch_documents(plan.clone(), self.hub.clone());
            tasks.spawn_on(watching, &self.runtime);
        }

        if let Some(path) = spec.files.log.clone() {
            let writer = tail.writer("", None, spec.settings.max_tail);
            let following = sources::follow_log(path, plan, writer, self.hub.clone());
            tasks.spawn_on(following, &self.runtime);
        }

        self.open.insert(spec.name.clone(), tasks);
    }

    pub fn close(&mut self, agent: &AgentName) {
        self.open.remove(agent);
    }
}
