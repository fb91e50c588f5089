//! Where an agent stands: whether it is listed and run, and whether it is held or has finished.

use crate::model::{AgentRow, Finish, Origin, Span, Time};

/// How far this supervisor has taken an agent on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// It is on show and its events are heard, but nothing is started for it.
    Listed,
    /// This supervisor has been asked to run or follow it.
    Enabled,
    /// It has left the config. It keeps its rows, in case it comes back.
    Retired,
    /// It goes, with its rows, as soon as its processes have.
    Forgotten,
}

/// What the operator and the config have made of an agent. A replay moves it by the same methods.
pub struct Lifecycle {
    origin: Origin,
    first_seen: Time,
    life: Life,
    is_held: bool,
    /// Why it starts no more runs until it is told to.
    finished: Option<Finish>,
    /// Since when it has been paused or held.
    restrained_since: Option<Time>,
}

impl Lifecycle {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            origin: row.origin,
            first_seen: row.first_seen,
            life: Life::Listed,
            is_held: row.held,
            finished: row.finished,
            restrained_since: None,
        }
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn first_seen(&self) -> Time {
        self.first_seen
    }

    pub fn life(&self) -> Life {
        self.life
    }

    pub fn is_listed(&self) -> bool {
        match self.life {
            Life::Listed | Life::Enabled => true,
            Life::Retired | Life::Forgotten => false,
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.life == Life::Enabled
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn finished(&self) -> Option<Finish> {
        self.finished
    }

    pub fn is_stopped(&self) -> bool {
        self.finished == Some(Finish::Stopped)
    }

    pub fn set_origin(&mut self, origin: Origin) {
        self.origin = origin;
    }

    /// Has this supervisor run or follow an agent that is on show.
    pub fn enable(&mut self) {
        if self.life == Life::Listed {
            self.life = Life::Enabled;
        }
    }

    /// Takes back [`Lifecycle::enable`].
    pub fn disable(&mut self) {
        if self.life == Life::Enabled {
            self.life = Life::Listed;
        }
    }

    /// Takes an agent that has left the config off show.
    pub fn retire(&mut self) {
        if self.is_listed() {
            self.life = Life::Retired;
        }
    }

    /// Puts a retired agent back on show.
    pub fn relist(&mut self) {
        if self.life == Life::Retired {
            self.life = Life::Listed;
        }
    }

    pub fn forget(&mut self) {
        self.life = Life::Forgotten;
    }

    /// Keeps a forgotten agent that is wanted again before it has gone.
    pub fn keep(&mut self) {
        if self.life == Life::Forgotten {
            self.life = Life::Retired;
        }
    }

    pub fn hold(&mut self) {
        self.is_held = true;
    }

    pub fn release(&mut self) {
        self.is_held = false;
    }

    /// Stops it at the operator's word. That ends a hold too.
    pub fn stop(&mut self) {
        self.finish(Finish::Stopped);
        self.release();
    }

    /// Leaves it neither held nor finished.
    pub fn reset(&mut self) {
        self.release();
        self.unfinish();
    }

    /// Has it start no more runs.
    pub fn finish(&mut self, why: Finish) {
        self.finished = Some(why);
    }

    /// Lets it start runs again.
    pub fn unfinish(&mut self) {
        self.finished = None;
    }

    /// Records that it is paused or held.
    pub fn record_restrained(&mut self, now: Time) {
        self.restrained_since.get_or_insert(now);
    }

    /// Records that it is neither paused nor held. If it was until now, returns for how long.
    pub fn record_free(&mut self, now: Time) -> Option<Span> {
        Some(now - self.restrained_since.take()?)
    }
}
