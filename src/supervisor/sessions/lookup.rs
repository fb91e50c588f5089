//! What another thread needs to know of an agent's session, in order to look at it.

use std::path::Path;
use std::time::SystemTime;

use crate::api::TerminalCommand;
use crate::config::Task;
use crate::engine::{Engine, SessionWriter};
use crate::model::{Environment, Problem, SessionId};
use crate::probe::SessionPlace;
use crate::protocol;
use crate::supervisor::children;

/// An agent's session, with the task and the environment in which it is run.
pub struct SessionLookup {
    pub session: SessionId,
    pub task: Task,
    env: Environment,
    /// When something last came from the agent.
    ours_until: SystemTime,
    fellow_writer: Option<SessionWriter>,
}

impl SessionLookup {
    /// Returns `None` if the agent has no session that could be opened.
    pub fn new(name: &str, engine: &Engine, inherited: &Environment, state: &Path) -> Option<Self> {
        let agent = engine.roster().get(name)?;
        let session = agent.resumable_session()?.clone();
        let task = agent.spec().own_task()?.clone();

        let ours_until = agent.health().last_event_at().unwrap_or_default();

        Some(Self {
            env: children::environment_of(&task, name, inherited, state),
            ours_until: ours_until.into(),
            fellow_writer: engine.fellow_writer(name),

            session,
            task,
        })
    }

    pub fn place(&self) -> Option<SessionPlace> {
        SessionPlace::of(&self.task, &self.env)
    }

    /// Returns whoever else has the session open. It blocks.
    pub fn writer(&self) -> Option<SessionWriter> {
        let fellow = self.fellow_writer.clone();

        fellow.or_else(|| self.writing_process().map(SessionWriter::Process))
    }

    /// Returns a process that is seen to have the session open. It blocks.
    pub fn writing_process(&self) -> Option<u32> {
        self.place()?.writer_of(&self.session, self.ours_until)
    }

    /// Returns what opens the session in its program's own terminal.
    pub fn terminal_command(&self) -> Result<TerminalCommand, Problem> {
        let known = protocol::spec(self.task.protocol).known_program();
        let (Some(known), Some(program)) = (known, self.task.stock_program()) else {
            return Err(Problem::new(
                "its settings changed as it was being attached",
            ));
        };

        let mut argv = vec![program.to_owned()];
        argv.extend(known.terminal_arguments(&self.session, self.task.stock_arguments())?);

        Ok(TerminalCommand {
            session: self.session.clone(),
            argv,
            cwd: self.task.settings.cwd.clone(),
            env: self.env.clone(),
        })
    }
}
