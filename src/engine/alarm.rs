//! The timer that rules set as they look.

use std::cell::Cell;

use crate::model::Time;

/// Answers "has this moment come?", and remembers the earliest moment that has not.
///
/// So whatever waits is woken exactly when its answer would change, and nothing polls.
pub struct Alarm {
    now: Time,
    next: Cell<Option<Time>>,
}

impl Alarm {
    pub fn new(now: Time) -> Self {
        Self {
            now,
            next: Cell::new(None),
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Whether `moment` has come. If it has not, the alarm rings no later than then.
    pub fn has_passed(&self, moment: Time) -> bool {
        self.ring_at(moment);

        moment <= self.now
    }

    /// Makes the alarm ring no later than `moment`, if that is still to come.
    pub fn ring_at(&self, moment: Time) {
        let is_sooner = self.next.get().is_none_or(|next| moment < next);

        if moment > self.now && is_sooner {
            self.next.set(Some(moment));
        }
    }

    /// When it rings.
    pub fn next(&self) -> Option<Time> {
        self.next.get()
    }
}
