//! Whether the supervisor has been told to watch an agent's documents and log.

use std::sync::Arc;

use crate::config::AgentSpec;
use crate::model::FileWatchId;

/// An agent has at most one watch on its files, and it is made anew whenever its spec changes.
#[derive(Default)]
pub struct FileWatch {
    id: FileWatchId,
    spec: Option<Arc<AgentSpec>>,
}

impl FileWatch {
    /// The spec by which the files are watched, if they are.
    pub fn spec(&self) -> Option<&Arc<AgentSpec>> {
        self.spec.as_ref()
    }

    pub fn is_current(&self, id: FileWatchId) -> bool {
        self.spec.is_some() && self.id == id
    }

    pub fn begin(&mut self, spec: Arc<AgentSpec>) -> FileWatchId {
        self.spec = Some(spec);
        self.id.0 += 1;

        self.id
    }

    pub fn end(&mut self) {
        self.spec = None;
    }
}
