//! Time that counts only while a process is free to work.

use crate::model::{Span, Time};

pub struct Stopwatch {
    /// What had passed when it was last stopped.
    counted: Span,
    running_since: Option<Time>,
}

impl Stopwatch {
    pub fn started(now: Time) -> Self {
        Self {
            counted: Span::zero(),
            running_since: Some(now),
        }
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn elapsed(&self, now: Time) -> Span {
        match self.running_since {
            Some(since) => self.counted + (now - since),
            None => self.counted,
        }
    }

    /// When it will show `span`, if it is running.
    pub fn reaches(&self, span: Span) -> Option<Time> {
        Some(self.running_since? + (span - self.counted))
    }

    pub fn start(&mut self, now: Time) {
        self.running_since.get_or_insert(now);
    }

    pub fn stop(&mut self, now: Time) {
        self.counted = self.elapsed(now);
        self.running_since = None;
    }

    /// Leaves a stretch of time out of the count.
    pub fn skip(&mut self, span: Span) {
        if let Some(since) = &mut self.running_since {
            *since += span;
        }
    }
}
