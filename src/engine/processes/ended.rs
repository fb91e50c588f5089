//! A process that is gone, and how it went.

use std::mem;

use super::process::Process;
use crate::engine::exit::{Captured, Exit, Status};
use crate::model::{EndedBy, words};

/// A process, together with its exit.
pub struct EndedProcess {
    process: Process,
    exit: Exit,
}

impl EndedProcess {
    pub(super) fn new(process: Process, exit: Exit) -> Self {
        Self { process, exit }
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn exit(&self) -> &Exit {
        &self.exit
    }

    /// Takes what it printed, if that was kept.
    pub fn take_captured(&mut self) -> Captured {
        mem::take(&mut self.exit.captured)
    }

    /// Whether it ended well, and of its own accord.
    pub fn succeeded(&self) -> bool {
        let ended_by_itself = matches!(self.process.ended_by(), None | Some(EndedBy::Exit));

        self.exit.status.is_success() && ended_by_itself
    }

    /// Whether an operator, or a shutdown, ended it.
    pub fn was_stopped(&self) -> bool {
        self.process.ended_by() == Some(EndedBy::Operator)
    }

    /// How it ended, with its last lines of stderr, for a sentence that begins with its name.
    pub fn describe(&self) -> String {
        let how = match &self.exit.status {
            Status::Unstarted(_) => self.describe_status(),
            Status::Code(_)
            | Status::Signal(_)
            | Status::Answered(_)
            | Status::RequestFailed(_)
            | Status::Lost => self
                .describe_our_reason()
                .unwrap_or_else(|| self.describe_status()),
        };

        self.with_stderr(how)
    }

    /// Adds its last lines of stderr to a description, if it wrote any.
    pub fn with_stderr(&self, description: String) -> String {
        if self.exit.stderr.is_empty() {
            description
        } else {
            format!("{description}; stderr: {}", self.exit.stderr)
        }
    }

    /// Why we ended it, where that says more than its status.
    fn describe_our_reason(&self) -> Option<String> {
        let settings = self.process.settings();

        match self.process.ended_by()? {
            EndedBy::Timeout => {
                let timeout = words::setting(settings.timeout.unwrap_or_default());
                Some(format!("timed out after {timeout}"))
            }
            EndedBy::OutputLimit => {
                let limit = words::size(settings.output_limit().unwrap_or_default());
                Some(format!("wrote more than max_output ({limit})"))
            }
            EndedBy::Budget => Some("spent past a limit of its budget".to_owned()),
            EndedBy::Operator => Some("was stopped".to_owned()),
            EndedBy::Exit | EndedBy::Linger | EndedBy::Crash | EndedBy::SpawnError => None,
        }
    }

    fn describe_status(&self) -> String {
        match &self.exit.status {
            Status::Code(code) => format!("exited with code {code}"),
            Status::Signal(signal) => format!("was killed by signal {signal}"),
            Status::Answered(what) | Status::RequestFailed(what) => what.clone(),
            Status::Unstarted(why) => format!("could not start: {why}"),
            Status::Lost => "was lost when the keeper process died".to_owned(),
        }
    }
}
