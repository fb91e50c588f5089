//! No accidental answers: a key that acts on an agent counts only when it is pressed alone.

use std::time::{Duration, Instant};

pub const QUIET: Duration = Duration::from_millis(300);
pub const READING_TIME: Duration = Duration::from_millis(400);

/// An action whose key counts only when it is pressed alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardedAction {
    Resume,
    Cancel,
    Hold,
    Stop,
    Start,
    Retry,
    Dismiss,
}

/// A key that is waiting out the quiet after it, and what it was pressed on.
#[derive(Debug, PartialEq)]
pub struct Pending {
    pub action: GuardedAction,
    pub agent: String,
    /// The pause or finding.
    pub target: String,
}

#[derive(Default)]
pub struct Guard {
    last_character: Option<Instant>,
    /// The present run of characters holds one that is no command, so it is text meant for another window.
    is_typing: bool,
    pending: Option<(Pending, Instant)>,
    card: Option<(String, Instant)>,
}

impl Guard {
    pub fn is_quiet(&self, now: Instant) -> bool {
        self.last_character.is_none_or(|at| now >= at + QUIET)
    }

    pub fn is_typing(&self, now: Instant) -> bool {
        self.is_typing && !self.is_quiet(now)
    }

    /// Notes a character or a paste. Returns whether it called off a waiting key.
    pub fn character(&mut self, is_text: bool, now: Instant) -> bool {
        self.is_typing = is_text || self.is_typing(now);
        self.last_character = Some(now);
        self.pending.take().is_some()
    }

    pub fn card_shown(&mut self, id: Option<&str>, now: Instant) {
        if self.card.as_ref().map(|(shown, _)| shown.as_str()) != id {
            self.card = id.map(|id| (id.into(), now));
        }
    }

    pub fn has_been_read(&self, id: &str, now: Instant) -> bool {
        self.card
            .as_ref()
            .is_some_and(|(shown, since)| shown == id && now >= *since + READING_TIME)
    }

    pub fn wait(&mut self, pending: Pending, now: Instant) {
        self.pending = Some((pending, now + QUIET));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.pending.as_ref().map(|(_, at)| *at)
    }

    pub fn take_due(&mut self, now: Instant) -> Option<Pending> {
        self.pending
            .take_if(|(_, at)| *at <= now)
            .map(|(pending, _)| pending)
    }
}
