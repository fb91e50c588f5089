//! When an agent's next run or tick may start.

use crate::config::Schedule;
use crate::engine::alarm::Alarm;
use crate::engine::jump::{Jump, LONGEST_REPEAT};
use crate::engine::runs::{RunReach, RunResult};
use crate::model::{AgentRow, Calendar, Time};

/// Whether a run or a tick is owed, whatever the schedule says.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Demand {
    Nothing,
    Wanted,
    /// It failed for want of a path, and is wanted as soon as that is there.
    AwaitsMending,
}

/// A scheduled tick has come.
pub struct DueTick {
    /// How many earlier ticks it stands in for.
    pub missed: u64,
}

/// What an agent's own runs have come to so far, and so when the next may start.
pub struct Timetable {
    demand: Demand,
    last_tick_at: Option<Time>,
    /// The end of the wait before a restart.
    not_before: Option<Time>,
    /// Runs since its loop was started, for `max_runs`.
    runs: u32,
    /// Failures in a row.
    failures: u32,
}

impl Timetable {
    pub fn load(row: &AgentRow) -> Self {
        Self {
            demand: Demand::Nothing,
            last_tick_at: row.last_tick_at,
            not_before: row.not_before,
            runs: row.runs,
            failures: row.failures,
        }
    }

    pub fn last_tick_at(&self) -> Option<Time> {
        self.last_tick_at
    }

    pub fn not_before(&self) -> Option<Time> {
        self.not_before
    }

    pub fn runs(&self) -> u32 {
        self.runs
    }

    pub fn failures(&self) -> u32 {
        self.failures
    }

    /// Whether a run or a tick is to start as soon as it may.
    pub fn is_wanted(&self) -> bool {
        self.demand == Demand::Wanted
    }

    pub fn awaits_mending(&self) -> bool {
        self.demand == Demand::AwaitsMending
    }

    /// When the schedule next ticks.
    pub fn next_tick(&self, schedule: &Schedule, calendar: &Calendar, now: Time) -> Option<Time> {
        match self.last_tick_at {
            Some(last) => {
                schedule.next_after(counted_from(last, schedule, calendar, now), calendar)
            }
            None => Some(now),
        }
    }

    /// Asks for a run or a tick. One that awaits mending goes on waiting.
    pub fn want(&mut self) {
        if self.demand == Demand::Nothing {
            self.demand = Demand::Wanted;
        }
    }

    /// Takes back [`Timetable::want`], because the work has begun or is no longer owed.
    pub fn unwant(&mut self) {
        if self.demand == Demand::Wanted {
            self.demand = Demand::Nothing;
        }
    }

    /// Drops whatever is owed.
    pub fn cancel(&mut self) {
        self.demand = Demand::Nothing;
    }

    pub fn await_mending(&mut self) {
        self.demand = Demand::AwaitsMending;
    }

    /// Has an agent that awaited mending start at once.
    pub fn mended(&mut self) {
        if self.awaits_mending() {
            self.demand = Demand::Wanted;
            self.not_before = None;
        }
    }

    /// Counts a schedule that has never ticked from now, so that it does not tick at once.
    pub fn begin_schedule(&mut self, now: Time) {
        self.last_tick_at.get_or_insert(now);
    }

    /// Keeps its backoff, and the rhythm of an `every`, through a jump. A `cron` goes by the new time.
    pub fn follow_clock(&mut self, jump: Jump, schedule: Option<&Schedule>) {
        jump.follow(&mut self.not_before);

        if let Some(Schedule::Every(_)) = schedule {
            jump.shift(&mut self.last_tick_at);
        }
    }

    /// Asks for a tick if the schedule has one due. Those that were missed are caught up once.
    pub fn tick_if_due(
        &mut self,
        schedule: &Schedule,
        calendar: &Calendar,
        alarm: &Alarm,
    ) -> Option<DueTick> {
        let now = alarm.now();
        if let Some(last) = &mut self.last_tick_at {
            *last = counted_from(*last, schedule, calendar, now);
        }

        let due = self.next_tick(schedule, calendar, now)?;
        if !alarm.has_passed(due) {
            return None;
        }

        let (latest, missed) = schedule.catch_up(due, now, calendar);
        self.last_tick_at = Some(latest);
        self.want();

        if let Some(next) = self.next_tick(schedule, calendar, now) {
            alarm.ring_at(next);
        }

        Some(DueTick { missed })
    }

    pub fn count_run(&mut self) {
        self.runs += 1;
    }

    /// Takes back the count of a run that is going to be continued, since its sequel will be counted.
    pub fn uncount_run(&mut self) {
        self.runs = self.runs.saturating_sub(1);
    }

    /// Counts failures in a row. A run for which nobody is at fault leaves the count as it is, and
    /// one that was refused before it did anything is not counted as a run.
    pub fn count_result(&mut self, result: &RunResult) {
        match result {
            RunResult::Succeeded => self.failures = 0,
            RunResult::Failed(_) => self.failures += 1,
            RunResult::Refused(_, RunReach::NotBegun) => self.uncount_run(),
            RunResult::Refused(_, RunReach::Begun)
            | RunResult::OutOfBudget
            | RunResult::Stopped => {}
        }
    }

    pub fn set_not_before(&mut self, not_before: Option<Time>) {
        self.not_before = not_before;
    }

    pub fn clear_failures(&mut self) {
        self.failures = 0;
    }

    /// Takes back the last failure, which was none of the agent's.
    pub fn uncount_failure(&mut self) {
        self.failures = self.failures.saturating_sub(1);
    }

    pub fn clear_runs(&mut self) {
        self.runs = 0;
    }

    /// Forgets its runs, its failures, and every wait that came of them.
    pub fn reset(&mut self) {
        self.runs = 0;
        self.failures = 0;
        self.not_before = None;

        if self.awaits_mending() {
            self.demand = Demand::Nothing;
        }
    }
}

/// The time from which a schedule counts on. That is its last tick, even one that a clock which was
/// set back is about to show again, unless waiting for that would put the next tick far off.
fn counted_from(last: Time, schedule: &Schedule, calendar: &Calendar, now: Time) -> Time {
    if last <= now {
        return last;
    }

    let ahead = last - now;
    let next = schedule.next_after(last, calendar);

    if ahead <= LONGEST_REPEAT && next.is_some_and(|next| ahead <= next - last) {
        last
    } else {
        now
    }
}
