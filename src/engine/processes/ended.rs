//! A process that is gone, and how it went.

use std::mem;

use super::process::Process;
use crate::engine::alarm::Alarm;
use crate::engine::exit::{Captured, Exit, Status};
use crate::model::{EndedBy, NotFound, Time, words};

/// A shell exits with these when it cannot run a program, and when it cannot find one.
const CANNOT_RUN: [i32; 2] = [126, 127];

/// Of the line in which a check says what it lacks, this much is quoted.
const COMPLAINT_BYTES: usize = 300;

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
        self.exit.status.is_success() && self.has_ended_by_itself()
    }

    /// Whether a messenger did its job. It may have done so just as we came to end it.
    pub fn has_passed_its_message_on(&self) -> bool {
        let status_tells = self.process.is_request() || self.was_stopped();

        self.succeeded() || (status_tells && self.exit.status.is_success())
    }

    /// Whether we ended no more than what it left behind.
    pub fn has_ended_by_itself(&self) -> bool {
        matches!(self.process.ended_by(), None | Some(EndedBy::Exit))
    }

    /// Whether an operator, or a shutdown, ended it.
    pub fn was_stopped(&self) -> bool {
        self.process.ended_by() == Some(EndedBy::Operator)
    }

    /// Whether it exited with an error, and of its own accord.
    pub fn gave_up(&self) -> bool {
        let has_failed = self.exit.status.code().is_some_and(|code| code != 0);

        has_failed && self.has_ended_by_itself()
    }

    /// How it ended, with its last lines of stderr, for a sentence that begins with its name.
    pub fn describe(&self) -> String {
        self.with_stderr(self.how())
    }

    /// How it ended, for a sentence that begins with its name.
    pub fn how(&self) -> String {
        match &self.exit.status {
            Status::Unstarted(_) => self.describe_status(),
            Status::Code(_)
            | Status::Signal(_)
            | Status::Answered(_)
            | Status::RequestFailed(_)
            | Status::Lost => self
                .describe_our_reason()
                .unwrap_or_else(|| self.describe_status()),
        }
    }

    /// How it ended, and in which folder if that may be to blame.
    pub fn how_and_where(&self) -> String {
        match &self.exit.folder {
            Some(folder) => format!("{} in {folder}", self.how()),
            None => self.how(),
        }
    }

    /// The end of what an `until` or a `before` printed.
    pub fn printed(&self) -> &str {
        match &self.exit.captured {
            Captured::Printed(text) => text,
            Captured::Nothing | Captured::Scan(_) | Captured::Number(_) => "",
        }
    }

    /// Why a check gave no answer, if it could not run or it hung. The text goes on from its name.
    pub fn breakage(&self, now: Time) -> Option<String> {
        self.describe_lack().or_else(|| self.describe_hang(now))
    }

    /// Says so if a check could not start, or could not find or run a program.
    pub fn describe_lack(&self) -> Option<String> {
        if let Status::Unstarted(_) = self.exit.status {
            return Some(self.describe());
        }

        let code = self.exit.status.code();
        match &self.exit.not_found {
            Some(NotFound::OwnProgram(line)) => {
                let line = words::line(line, COMPLAINT_BYTES);
                Some(format!("cannot find or run its own program: {line}"))
            }
            None if code.is_some_and(|code| CANNOT_RUN.contains(&code)) => Some(format!(
                "cannot find or run a program: it {}",
                self.describe()
            )),
            Some(NotFound::CodeUnderTest) | None => None,
        }
    }

    /// Says so if we ended it in a long silence, or at its timeout before it had printed anything.
    fn describe_hang(&self, now: Time) -> Option<String> {
        let has_timed_out = self.process.ended_by() == Some(EndedBy::Timeout);

        if has_timed_out && !self.process.has_printed() {
            return Some(format!("printed nothing, and {}", self.how()));
        }
        if !has_timed_out && !self.was_stopped() {
            return None;
        }

        let silence = words::age(self.process.long_silence(&Alarm::new(now))?);
        Some(format!("printed nothing for {silence}, and {}", self.how()))
    }

    /// Adds its last lines of stderr to a description, if it wrote any, and its folder if that may be to blame.
    pub fn with_stderr(&self, description: String) -> String {
        let stderr = &self.exit.stderr;

        match &self.exit.folder {
            _ if stderr.is_empty() => description,
            Some(folder) => format!("{description}; stderr: {stderr}; cwd: {folder}"),
            None => format!("{description}; stderr: {stderr}"),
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
