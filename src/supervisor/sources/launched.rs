//! What a launched process or request is served with.

use std::sync::Arc;

use super::control::Inbox;
use super::source_link::SourceLink;
use crate::config::Config;
use crate::engine::{Exit, Launch, Source};
use crate::probe::Workplace;
use crate::protocol::Setup;
use crate::supervisor::hub::{Hub, HubMessage};
use crate::supervisor::tails::{AgentTail, TailWriter};

pub struct Launched {
    pub hub: Arc<Hub>,
    pub config: Arc<Config>,
    pub launch: Launch,
    pub prompt: Option<String>,
    pub workplace: Workplace,
    pub tail: Arc<AgentTail>,
}

impl Launched {
    /// Opens a ring in the agent's tail for one of the child's streams.
    pub fn tail_writer(&self) -> TailWriter {
        let launch = &self.launch;

        self.tail
            .writer(&launch.label, launch.run, launch.task.settings.max_tail)
    }

    /// Begins the child's conversation. What is not an event goes to `noise`.
    pub fn link(&self, setup: Setup, noise: TailWriter, inbox: &Inbox) -> SourceLink {
        let task = &self.launch.task;

        let mut link = SourceLink::new(
            self.hub.clone(),
            Source::Process(self.launch.id),
            task.protocol,
            setup,
            task.settings.max_frame,
            noise,
        );
        link.work_in(self.workplace.clone());
        link.translate_with(task.filter.as_ref(), inbox);

        link
    }

    /// Tells the main thread that the child has ended.
    pub fn report_end(&self, exit: Exit) {
        self.hub.send(HubMessage::ChildEnded(self.launch.id, exit));
    }
}
