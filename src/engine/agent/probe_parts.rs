//! The parts of an agent's probe that are out, and how long a run waits for each.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::alarm::Alarm;
use crate::engine::jump::Jump;
use crate::model::{Span, Time};

/// How long a run waits for a command that is not known to work.
const COMMAND_PATIENCE: Span = Span::seconds(10);

/// How long it waits for the files, and for a repository that is not known to be readable.
const DISK_PATIENCE: Span = Span::seconds(15);

/// How long it waits for what worked last time, and tells what a run has done. A test suite takes minutes.
const LONG_PATIENCE: Span = Span::minutes(5);

/// A part of a probe that gives its result by itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProbePart {
    Files,
    Repository,
    /// The command of this metric.
    Command(String),
}

/// Whether the next run waits for a part that is out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    For {
        from: Time,
        patience: Span,
    },
    /// However long it takes.
    Strictly,
    /// Runs go on without it.
    GivenUp,
}

/// Why a probe is begun.
#[derive(Clone, Copy, PartialEq)]
pub enum ProbeOccasion {
    /// It is to tell what a run has done.
    AfterRun,
    Routine,
}

/// Whether a part's result was of use.
#[derive(Clone, Copy, PartialEq)]
pub enum PartResult {
    Given,
    Failed,
}

/// Whether a result that has come is recent enough.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Fresh,
    /// A run has ended since it was begun, and the probe that follows that run will ask again.
    Overtaken,
    /// That probe has had to do without it.
    Stale,
}

pub struct PartOut {
    pub begun_at: Time,
    pub wait: Wait,
    freshness: Freshness,
}

/// No part is out twice at once, so one that hangs costs one process or thread.
#[derive(Default)]
pub struct PartsOut {
    out: BTreeMap<ProbePart, PartOut>,
    /// Those that gave an answer the last time.
    proven: BTreeSet<ProbePart>,
}

impl PartsOut {
    pub fn all(&self) -> impl Iterator<Item = (&ProbePart, &PartOut)> {
        self.out.iter()
    }

    pub fn has(&self, part: &ProbePart) -> bool {
        self.out.contains_key(part)
    }

    pub fn is_proven(&self, part: &ProbePart) -> bool {
        self.proven.contains(part)
    }

    /// The first part that runs still wait for.
    pub fn first_awaited(&self) -> Option<&ProbePart> {
        let (part, _) = self.all().find(|(_, out)| out.wait != Wait::GivenUp)?;

        Some(part)
    }

    pub fn is_any_awaited(&self) -> bool {
        self.first_awaited().is_some()
    }

    /// Records that a part has been begun.
    pub fn begin(&mut self, part: ProbePart, occasion: ProbeOccasion, now: Time) {
        let out = PartOut {
            begun_at: now,
            wait: self.wait_for(&part, occasion, now),
            freshness: Freshness::Fresh,
        };

        self.out.insert(part, out);
    }

    pub fn run_ended(&mut self) {
        for out in self.out.values_mut() {
            out.freshness = Freshness::Overtaken;
        }
    }

    /// Records that a probe has had to do without a part, which is still out for an earlier one.
    pub fn miss(&mut self, part: &ProbePart, occasion: ProbeOccasion, now: Time) {
        let wait = self.wait_for(part, occasion, now);
        let Some(out) = self.out.get_mut(part) else {
            return;
        };

        if out.freshness == Freshness::Overtaken {
            out.freshness = Freshness::Stale;

            if self.proven.contains(part) {
                out.wait = wait;
            }
        }
    }

    /// Has runs wait for a part that is out, however long it takes.
    pub fn insist_on(&mut self, part: &ProbePart) {
        if let Some(out) = self.out.get_mut(part) {
            out.wait = Wait::Strictly;
        }
    }

    /// Stops waiting for each part whose time is up.
    pub fn give_up_if_due(&mut self, alarm: &Alarm) {
        for (part, out) in &mut self.out {
            if let Wait::For { from, patience } = out.wait
                && alarm.has_passed(from + patience)
            {
                out.wait = Wait::GivenUp;

                // It hangs, so no later run waits that long for it.
                if patience == LONG_PATIENCE {
                    self.proven.remove(part);
                }
            }
        }
    }

    /// Moves each wait with a clock that was set.
    pub fn follow_clock(&mut self, jump: Jump) {
        for out in self.out.values_mut() {
            jump.follow([&mut out.begun_at]);

            if let Wait::For { from, .. } = &mut out.wait {
                jump.shift([from]);
            }
        }
    }

    /// Records that a part's result has come.
    pub fn end(&mut self, part: &ProbePart, result: PartResult) -> Freshness {
        match result {
            PartResult::Given => self.proven.insert(part.clone()),
            PartResult::Failed => self.proven.remove(part),
        };

        let out = self.out.remove(part);
        out.map_or(Freshness::Fresh, |out| out.freshness)
    }

    fn wait_for(&self, part: &ProbePart, occasion: ProbeOccasion, from: Time) -> Wait {
        let is_proven = self.is_proven(part);

        let patience = match part {
            // The look before a run is what its changes are told from.
            ProbePart::Repository if is_proven => LONG_PATIENCE,
            ProbePart::Command(_) if is_proven && occasion == ProbeOccasion::AfterRun => {
                LONG_PATIENCE
            }
            ProbePart::Command(_) => COMMAND_PATIENCE,
            ProbePart::Files | ProbePart::Repository => DISK_PATIENCE,
        };

        Wait::For { from, patience }
    }
}
