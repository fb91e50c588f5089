//! A wall clock that was set, and what that makes of each time that is remembered.

use crate::model::{Span, Time};

/// A clock that is set back by no more than this repeats no tick and no report. Beyond it, the clock
/// is taken to have been wrong. cron draws the same line.
pub const LONGEST_REPEAT: Span = Span::hours(3);

/// The wall clock showed one time, and with no time passing shows another.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    from: Time,
    to: Time,
    kind: JumpKind,
}

/// What a jump says of the times that are past.
#[derive(Clone, Copy, Debug)]
pub enum JumpKind {
    /// The clock went back.
    Back {
        /// The start of the absence into which it went. That absence was only the work of a clock
        /// that ran ahead, so all that is older has its true time already.
        true_until: Option<Time>,
    },
    /// It made up for having gone back, which had not moved the times up to `true_until`.
    Correction { true_until: Option<Time> },
    /// It went further ahead than it had gone back, which counts as an absence.
    Ahead,
}

impl Jump {
    pub fn new(from: Time, to: Time, kind: JumpKind) -> Self {
        Self { from, to, kind }
    }

    pub fn from(self) -> Time {
        self.from
    }

    pub fn to(self) -> Time {
        self.to
    }

    pub fn by(self) -> Span {
        self.to - self.from
    }

    pub fn is_backward(self) -> bool {
        self.to < self.from
    }

    /// The start of the absence into which the clock went back, if it did.
    pub fn true_until(self) -> Option<Time> {
        match self.kind {
            JumpKind::Back { true_until } => true_until,
            JumpKind::Correction { .. } | JumpKind::Ahead => None,
        }
    }

    /// Moves times so that each stays as far from now as it was.
    pub fn shift<'a>(self, times: impl IntoIterator<Item = &'a mut Time>) {
        for time in times {
            *time = match self.true_until() {
                Some(true_until) => (*time + self.by()).max(true_until).min(*time),
                None => *time + self.by(),
            };
        }
    }

    /// Moves times so that no wait grows or shrinks, and nothing past lies ahead.
    ///
    /// What is past keeps its date through a jump ahead, and gets it back through a correction.
    pub fn follow<'a>(self, times: impl IntoIterator<Item = &'a mut Time>) {
        let moves = |time: &&mut Time| match self.kind {
            JumpKind::Back { .. } => true,
            JumpKind::Correction { true_until } => true_until.is_none_or(|until| **time > until),
            JumpKind::Ahead => **time > self.from,
        };

        self.shift(times.into_iter().filter(moves));
    }

    /// Moves times that someone else has stated, so that no wait grows. After a jump ahead they stay,
    /// since that clock may have been right all along.
    pub fn follow_stated<'a>(self, times: impl IntoIterator<Item = &'a mut Time>) {
        let moves = |time: &&mut Time| match self.kind {
            JumpKind::Back { .. } => true,
            JumpKind::Correction { .. } => !self.is_by_new_clock(**time),
            JumpKind::Ahead => false,
        };

        self.follow(times.into_iter().filter(moves));
    }

    /// Whether a time was plainly stated by a clock that agrees with the corrected one.
    fn is_by_new_clock(self, time: Time) -> bool {
        self.by() > LONGEST_REPEAT && time > self.from + self.by() / 2
    }
}
