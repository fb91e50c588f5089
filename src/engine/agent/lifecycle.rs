//! Where an agent stands: whether it is listed and run, and whether it is held or has finished.

use crate::engine::jump::Jump;
use crate::model::{AgentRow, Finish, Origin, Span, Time};

/// How far this supervisor has taken an agent on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// It is on show and its events are heard, but nothing is started for it.
    Listed,
    /// This supervisor has been asked to run or follow it.
    Enabled,
    /// It has left the config, or its discovered session has ended. It keeps its rows, in case it comes back.
    Retired,
    /// It goes, with its rows, as soon as its processes have.
    Forgotten,
}

/// The operator's claim on an agent's session.
#[derive(Clone, Copy)]
struct Attachment {
    since: Time,
    /// This supervisor waits for the terminal to let go of it.
    is_handed_over: bool,
}

impl Attachment {
    fn since(since: Time) -> Self {
        Self {
            since,
            is_handed_over: false,
        }
    }
}

/// What the operator and the config have made of an agent. A replay moves it by the same methods.
pub struct Lifecycle {
    origin: Origin,
    first_seen: Time,
    life: Life,
    is_frozen: bool,
    attachment: Option<Attachment>,
    /// Why it starts no more runs until it is told to.
    finished: Option<Finish>,
    /// Since when it has been paused or held.
    restrained_since: Option<Time>,
}

impl Lifecycle {
    /// A discovered session is not on show until it has been found again.
    pub fn load(row: &AgentRow) -> Self {
        let life = match row.origin {
            Origin::Discovered => Life::Retired,
            Origin::Config | Origin::Run | Origin::Watch | Origin::Seen => Life::Listed,
        };

        Self {
            origin: row.origin,
            first_seen: row.first_seen,
            life,
            is_frozen: row.held,
            attachment: row.attached_at.map(Attachment::since),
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

    /// Whether nothing may run for it: the operator has frozen it, or has its session.
    pub fn is_held(&self) -> bool {
        self.is_frozen || self.is_attached()
    }

    /// Whether `hold` holds it.
    pub fn is_frozen(&self) -> bool {
        self.is_frozen
    }

    /// Whether its session is in the operator's terminal, or on its way there.
    pub fn is_attached(&self) -> bool {
        self.attachment.is_some()
    }

    pub fn attached_at(&self) -> Option<Time> {
        Some(self.attachment?.since)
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

    /// Takes an agent off show.
    pub fn retire(&mut self) {
        if self.is_listed() {
            self.life = Life::Retired;
        }
    }

    /// Puts a retired agent back on show. One that was discovered counts as that only once it is found again.
    pub fn relist(&mut self) {
        if self.life == Life::Retired {
            self.life = Life::Listed;
        }
        if self.origin == Origin::Discovered {
            self.origin = Origin::Seen;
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
        self.is_frozen = true;
    }

    pub fn release(&mut self) {
        self.is_frozen = false;
    }

    pub fn attach(&mut self, now: Time) {
        self.attachment = Some(Attachment::since(now));
    }

    /// Records that its session is with the terminal. Returns since when, if that is news.
    pub fn hand_over(&mut self) -> Option<Time> {
        let attachment = self.attachment.as_mut().filter(|it| !it.is_handed_over)?;
        attachment.is_handed_over = true;

        Some(attachment.since)
    }

    pub fn take_back(&mut self) {
        self.attachment = None;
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

    /// Moves its times with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        if !jump.is_backward() {
            jump.follow([&mut self.first_seen]);
        }

        self.first_seen = self.first_seen.min(jump.to());
        jump.follow(&mut self.restrained_since);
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
