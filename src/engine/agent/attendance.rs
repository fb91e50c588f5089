//! What is known of an agent that a person runs in a terminal of their own.

use crate::model::{Liveness, Protocol, TerminalState, Time};

/// A discovered session's process, and who tells us of its steps.
pub struct Attendance {
    program: Protocol,
    liveness: Liveness,
    /// When `liveness` last changed.
    since: Time,
    /// Our hook reports its steps, so those in its log would be doubles.
    is_hooked: bool,
}

impl Attendance {
    pub fn new(program: Protocol, liveness: Liveness, now: Time) -> Self {
        Self {
            program,
            liveness,
            since: now,
            is_hooked: false,
        }
    }

    pub fn program(&self) -> Protocol {
        self.program
    }

    pub fn liveness(&self) -> &Liveness {
        &self.liveness
    }

    pub fn since(&self) -> Time {
        self.since
    }

    pub fn is_hooked(&self) -> bool {
        self.is_hooked
    }

    /// Whether its program says that it waits for an answer.
    pub fn is_waiting(&self) -> bool {
        matches!(self.liveness.state(), Some(TerminalState::Waiting(_)))
    }

    /// Whether it has a live process that is not known to be waiting for its person.
    pub fn may_be_at_work(&self) -> bool {
        match self.liveness.state() {
            Some(TerminalState::Busy | TerminalState::InMenu | TerminalState::Untold) => true,
            Some(TerminalState::Idle | TerminalState::Waiting(_)) | None => false,
        }
    }

    pub fn update(&mut self, liveness: Liveness, now: Time) {
        if liveness != self.liveness {
            self.liveness = liveness;
            self.since = now;
        }
    }

    pub fn record_hook(&mut self) {
        self.is_hooked = true;
    }
}
