//! What the samples of a quiet process tree have shown, and when to take the next.

use chrono::SubsecRound;

use crate::model::{Span, Time, TreeSample};

/// How long a tree must only read its stdin before it counts as waiting on it.
const STDIN_WAIT: Span = Span::seconds(5);

/// How long a tree must stand still, with a writer blocked, before its pipe counts as full.
pub const PIPE_BLOCKED: Span = Span::seconds(30);

const FIRST_SAMPLE: Span = Span::seconds(1);

/// Each gap between samples is the quiet so far and this much more, up to the longest gap.
const GAP_MARGIN: Span = Span::milliseconds(2_500);
const LONGEST_GAP: Span = Span::seconds(60);

/// Samples in a row that showed exactly the same.
struct Streak {
    sample: TreeSample,
    first_at: Time,
    latest_at: Time,
}

/// What is known of a tree since it last wrote anything.
#[derive(Default)]
pub struct Stall {
    streak: Option<Streak>,
    asked_at: Option<Time>,
}

impl Stall {
    /// The program that has long been waiting on stdin.
    pub fn stdin_reader(&self) -> Option<&str> {
        self.unchanged_for(STDIN_WAIT)?.stdin_reader.as_deref()
    }

    /// The program that has long been blocked on a full pipe.
    pub fn blocked_writer(&self) -> Option<&str> {
        self.unchanged_for(PIPE_BLOCKED)?.blocked_writer.as_deref()
    }

    fn unchanged_for(&self, span: Span) -> Option<&TreeSample> {
        let streak = self.streak.as_ref()?;

        if streak.latest_at - streak.first_at >= span {
            Some(&streak.sample)
        } else {
            None
        }
    }

    /// When to sample next: soon where a suspicion would be confirmed, and otherwise ever less often.
    pub fn next_sample(&self, quiet_since: Time) -> Time {
        let asked_at = match self.asked_at {
            Some(at) if at > quiet_since => at,
            Some(_) | None => return quiet_since + FIRST_SAMPLE,
        };

        let gap = (asked_at - quiet_since + GAP_MARGIN).min(LONGEST_GAP);

        // On a whole second, the samples of many quiet agents share one wake-up.
        let routine = (asked_at + gap).trunc_subsecs(0);

        let confirmations = self.confirmations().into_iter();
        confirmations
            .filter(|at| *at > asked_at)
            .fold(routine, Time::min)
    }

    /// When each present suspicion will have lasted long enough.
    fn confirmations(&self) -> Vec<Time> {
        let mut times = Vec::new();
        let Some(streak) = &self.streak else {
            return times;
        };

        if streak.sample.stdin_reader.is_some() {
            times.push(streak.first_at + STDIN_WAIT);
        }
        if streak.sample.blocked_writer.is_some() {
            times.push(streak.first_at + PIPE_BLOCKED);
        }

        times
    }

    pub fn record_asking(&mut self, now: Time) {
        self.asked_at = Some(now);
    }

    pub fn record(&mut self, sample: TreeSample, now: Time) {
        if let Some(streak) = &mut self.streak
            && streak.sample == sample
        {
            streak.latest_at = now;
            return;
        }

        self.streak = Some(Streak {
            sample,
            first_at: now,
            latest_at: now,
        });
    }
}
