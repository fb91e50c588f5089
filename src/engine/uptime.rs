//! When the supervisor was running, and when it was down or asleep.

use super::jump::Jump;
use crate::model::{Absence, Meta, Span, Time};

/// After a crash, the supervisor counts as away from its last mark of life.
const MARK_EVERY: Span = Span::minutes(1);

/// Stretches of absence that are remembered. Older ones lie beyond any rule's reach.
const ABSENCES_REMEMBERED: usize = 64;

/// An absence may be only a clock that is ahead. It has this long to be set right before history is
/// pruned for it.
const ABSENCE_DOUBTED_FOR: Span = Span::days(1);

/// The supervisor's own past. Its absences are in order, and do not overlap.
pub struct Uptime {
    started_at: Time,
    /// The last mark of life of the supervisor before.
    down_since: Option<Time>,
    alive_at: Time,
    absences: Vec<Absence>,
    follows_crash: bool,
}

impl Uptime {
    pub fn load(meta: &Meta, now: Time) -> Self {
        Self {
            started_at: now,
            down_since: meta.alive_at,
            alive_at: now,
            absences: meta.away.clone(),
            follows_crash: meta.alive_at.is_some() && !meta.closed,
        }
    }

    pub fn started_at(&self) -> Time {
        self.started_at
    }

    /// When the absence began that ended with this start.
    pub fn down_since(&self) -> Option<Time> {
        self.down_since
    }

    /// Whether the last supervisor ended without being shut down.
    pub fn follows_crash(&self) -> bool {
        self.follows_crash
    }

    /// When `span` of waking time will have passed since `since`. Time asleep is not time stuck.
    pub fn awake_deadline(&self, since: Time, span: Span) -> Time {
        let mut deadline = since + span;

        for absence in &self.absences {
            if absence.until > since && absence.from < deadline {
                deadline += absence.until - absence.from.max(since);
            }
        }

        deadline
    }

    /// How much of the time from `from` to `until` it was running.
    pub fn awake_between(&self, from: Time, until: Time) -> Span {
        let mut awake = until - from;

        for absence in &self.absences {
            let shared = absence.until.min(until) - absence.from.max(from);
            awake -= shared.max(Span::zero());
        }

        awake
    }

    /// Remembers an absence. It replaces whatever it overlaps, as it may after the clock was set.
    pub fn add_absence(&mut self, absence: Absence) {
        self.absences.retain(|known| known.from < absence.from);

        if let Some(last) = self.absences.last_mut() {
            last.until = last.until.min(absence.from);
        }

        self.absences.push(absence);

        if self.absences.len() > ABSENCES_REMEMBERED {
            self.absences.remove(0);
        }
    }

    /// Records that the clock, which showed `from`, shows `to`. Returns what that means for others.
    pub fn record_jump(&mut self, from: Time, to: Time) -> Jump {
        let mut absences = self.absences.iter();
        let disproved = absences.find(|it| to < from && (it.from..it.until).contains(&to));
        let jump = Jump::new(from, to, disproved.map(|it| it.from));

        self.started_at = self.started_at.min(to);
        jump.follow(&mut self.down_since);
        for absence in &mut self.absences {
            jump.follow([&mut absence.from, &mut absence.until]);
        }

        if to > from {
            self.add_absence(Absence { from, until: to });
        }

        jump
    }

    /// The time before which history may be pruned. A recent absence ages nothing yet.
    pub fn retention_cutoff(&self, retention: Span, now: Time) -> Time {
        let trusted_until = now - retention.min(ABSENCE_DOUBTED_FOR);

        let doubted = self.absences.iter().filter(|it| it.until > trusted_until);
        let doubted_time: Span = doubted.map(|it| it.until - it.from).sum();

        now - doubted_time - retention
    }

    /// When the next mark of life is due.
    pub fn deadline(&self) -> Time {
        self.alive_at + MARK_EVERY
    }

    /// Whether the last mark of life is a minute old, or the clock was set to before it.
    pub fn is_mark_due(&self, now: Time) -> bool {
        now < self.alive_at || now >= self.deadline()
    }

    pub fn mark_alive(&mut self, now: Time) {
        self.alive_at = now;
    }

    pub fn alive_at(&self) -> Time {
        self.alive_at
    }

    pub fn absences(&self) -> &[Absence] {
        &self.absences
    }
}
