//! When the supervisor was running, and when it was down or asleep.

use super::jump::{Jump, JumpKind};
use crate::model::{Absence, Meta, Setback, Span, Time};

/// After a crash, the supervisor counts as away from its last mark of life.
const MARK_EVERY: Span = Span::minutes(1);

/// Stretches of absence that are remembered. Older ones lie beyond any rule's reach.
const ABSENCES_REMEMBERED: usize = 64;

/// An absence may be only a clock that is ahead. It has this long to be set right before history is
/// pruned for it.
const ABSENCE_DOUBTED_FOR: Span = Span::days(1);

/// One change of the clock undoes another if they differ by no more than one part in this many.
const UNDOES_WITHIN_ONE_IN: i32 = 10;

/// The supervisor's own past. Its absences are in order, and do not overlap.
pub struct Uptime {
    started_at: Time,
    /// The last mark of life of the supervisor before.
    down_since: Option<Time>,
    alive_at: Time,
    absences: Vec<Absence>,
    setback: Setback,
    follows_crash: bool,
}

impl Uptime {
    pub fn load(meta: &Meta, now: Time) -> Self {
        Self {
            started_at: now,
            down_since: meta.alive_at,
            alive_at: now,
            absences: meta.away.clone(),
            setback: meta.setback,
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

    /// How much of what looks like time `down` is the correction of a clock that was set back.
    ///
    /// A stretch that is well short of the setback is time down: the clock may have been set right.
    pub fn correction_within(&self, down: Span) -> Span {
        let behind = self.setback.by;

        if down >= behind - behind / UNDOES_WITHIN_ONE_IN {
            down.min(behind)
        } else {
            Span::zero()
        }
    }

    /// Splits a change of the clock into the part that undoes an earlier one, and the rest.
    pub fn legs(&self, from: Time, to: Time) -> Vec<(Time, Time)> {
        let mut absences = self.absences.iter();
        let overshot = absences.rfind(|it| to < it.from && undoes(from - to, it));

        let turn = match overshot {
            Some(absence) => from - (absence.until - absence.from),
            None => from + self.setback.by.min((to - from).abs()),
        };

        if from.min(to) < turn && turn < from.max(to) {
            vec![(from, turn), (turn, to)]
        } else {
            vec![(from, to)]
        }
    }

    /// Records one of the [`Uptime::legs`]: the clock, which showed `from`, shows `to`. Returns what
    /// that means for others.
    pub fn record_jump(&mut self, from: Time, to: Time) -> Jump {
        let kind = if to < from {
            self.record_setback(from, to)
        } else if self.setback.by > Span::zero() {
            self.record_correction(from, to)
        } else {
            JumpKind::Ahead
        };
        let jump = Jump::new(from, to, kind);

        jump.follow(&mut self.down_since);
        for absence in &mut self.absences {
            jump.follow([&mut absence.from, &mut absence.until]);
        }

        if to > from && matches!(kind, JumpKind::Ahead) {
            self.add_absence(Absence { from, until: to });
        }

        jump
    }

    fn record_setback(&mut self, from: Time, to: Time) -> JumpKind {
        let mut absences = self.absences.iter();
        let disproved = absences.find(|it| (it.from..it.until).contains(&to));
        let true_until = disproved.map(|it| it.from);

        // A clock that comes back from ahead is right, and has nothing to make up.
        if !disproved.is_some_and(|it| undoes(from - to, it)) {
            if self.setback.by.is_zero() || true_until < self.setback.true_until {
                self.setback.true_until = true_until;
            }

            self.setback.by += from - to;
        }

        if let Some(made_up) = &mut self.setback.made_up {
            made_up.from = made_up.from.min(to);
            made_up.until = made_up.until.min(to);
        }
        self.started_at = self.started_at.min(to);

        JumpKind::Back { true_until }
    }

    fn record_correction(&mut self, from: Time, to: Time) -> JumpKind {
        let still_doubted = match self.setback.made_up {
            Some(last) if from - last.until < ABSENCE_DOUBTED_FOR => last.until - last.from,
            Some(_) | None => Span::zero(),
        };

        self.setback.by -= to - from;
        self.setback.made_up = Some(Absence {
            from: from - still_doubted,
            until: to,
        });

        JumpKind::Correction {
            true_until: self.setback.true_until,
        }
    }

    /// The time before which history may be pruned. A recent absence or correction ages nothing yet.
    pub fn retention_cutoff(&self, retention: Span, now: Time) -> Time {
        let trusted_until = now - retention.min(ABSENCE_DOUBTED_FOR);

        let skipped = self.absences.iter().chain(&self.setback.made_up);
        let doubted = skipped.filter(|it| it.until > trusted_until);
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

    pub fn setback(&self) -> Setback {
        self.setback
    }
}

/// Whether the clock, by going back this far, takes back just that absence.
fn undoes(back: Span, absence: &Absence) -> bool {
    let length = absence.until - absence.from;

    (back - length).abs() <= length / UNDOES_WITHIN_ONE_IN
}
