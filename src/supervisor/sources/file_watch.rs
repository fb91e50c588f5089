//! Tells the engine when one of an agent's documents has changed. A probe then reads it.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::config::{AgentSpec, Config};
use crate::engine::{FileNews, Input};
use crate::model::FileWatchId;
use crate::probe;
use crate::supervisor::hub::Hub;

/// How often a document, or a log with nothing new, is looked at again.
pub const LOOK_INTERVAL: Duration = Duration::from_millis(300);

/// What a watch on an agent's files starts with.
#[derive(Clone)]
pub struct FileWatchPlan {
    pub id: FileWatchId,
    pub spec: Arc<AgentSpec>,
    pub config: Arc<Config>,
    /// Where the last watch left off in the log.
    pub log_cursor: Option<String>,
}

impl FileWatchPlan {
    /// Returns news of this watch as the engine takes it.
    pub fn input(&self, news: FileNews) -> Input {
        Input::Files(self.spec.name.clone(), self.id, news)
    }
}

/// Watches the agent's documents until it is dropped.
pub async fn watch_documents(plan: FileWatchPlan, hub: Arc<Hub>) {
    let mut last_seen = Vec::new();

    loop {
        let spec = plan.spec.clone();
        let look = move || probe::document_stamps(&spec.files.documents);

        // It fails only as the supervisor ends.
        let Ok(stamps) = spawn_blocking(look).await else {
            return;
        };

        if stamps != last_seen {
            last_seen = stamps;
            hub.input(plan.input(FileNews::DocumentsChanged));
        }

        sleep(LOOK_INTERVAL).await;
    }
}
